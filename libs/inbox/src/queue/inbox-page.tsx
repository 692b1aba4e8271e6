import type { Key, Review } from '@countersign/contracts';
import { Archive, CheckCheck, Inbox, RefreshCw, SearchX } from 'lucide-react';
import { useEffect, useMemo, type ReactNode } from 'react';
import { useLocation } from 'wouter';
import { pathOf, withQuery } from '../api/http';
import { connection } from '../api/live';
import { prefetchReview } from '../api/reviews';
import { ReviewPane } from '../review/review-pane';
import { holds, useIdentity } from '../session/session';
import { Button } from '../ui/button';
import { Segmented } from '../ui/choices';
import { useShortcuts } from '../ui/shortcuts';
import { Empty, Failure, Loading } from '../ui/states';
import { useStore } from '../ui/store';
import { useUrlState } from '../ui/url-state';
import { QueueFeed } from './feed';
import { FILTER_NAMES, queryOf, viewOf, VIEWS, type View } from './filters';
import { keyOf, nextToDecide, type Listing } from './listing';
import { isNarrowed, QueueFilters, UNFILTERED } from './queue-filters';
import { QueueList } from './queue-list';
import './queue.css';

const EMPTY: Record<View, ReactNode> = {
  mine: (
    <Empty icon={CheckCheck} title="You’re all caught up">
      Reviews that need you appear here as they arrive.
    </Empty>
  ),
  all: (
    <Empty icon={CheckCheck} title="Nothing is waiting">
      Reviews appear here as they arrive.
    </Empty>
  ),
  closed: <Empty icon={Archive} title="Nothing has closed yet" />,
};

const CONNECTIONS = { connecting: 'Connecting', live: 'Live', lost: 'Offline' };

function sizeOf({ rows, next }: Listing): string {
  return `${rows.filter((row) => !row.hasLeft).length.toLocaleString('en')}${next ? '+' : ''}`;
}

/** Always there and always the same height, so that news in it moves no row. */
function QueueFooter({ feed }: { feed: QueueFeed }): ReactNode {
  const { listing, error } = useStore(feed);
  const state = useStore(connection);
  const news = [
    listing && error && 'Out of date',
    listing?.held && `${listing.held} new`,
    listing?.rows.some((row) => row.hasLeft) && !listing.held && !error && 'Clear finished',
  ].filter(Boolean);
  useShortcuts({ u: () => feed.refresh() });
  return (
    <footer className="queue-footer">
      <span className="connection" data-state={state}>
        {CONNECTIONS[state]}
      </span>
      <span role="status">
        {news.length > 0 && (
          <Button icon={RefreshCw} keys="U" onClick={() => feed.refresh()}>
            {news.join(', ')}
          </Button>
        )}
      </span>
    </footer>
  );
}

/** The queue, and beside it the open review. A phone shows one of them at a time. */
export function InboxPage({ open }: { open?: Key }): ReactNode {
  const identity = useIdentity();
  const [, navigate] = useLocation();
  const [filters, changeFilters] = useUrlState(FILTER_NAMES);
  const view = viewOf(filters, holds(identity, ['reviewer']));

  const feed = useMemo(() => new QueueFeed(queryOf(filters, view)), [filters, view]);
  useEffect(() => feed.start(), [feed]);
  const { listing, error } = useStore(feed);

  const rows = listing?.rows ?? [];
  const selected = open ? rows.findIndex((row) => keyOf(row) === keyOf(open)) : -1;
  const [above, below] = [rows[selected - 1], rows[selected + 1]];
  useEffect(() => below && prefetchReview(below), [below]);

  const hrefOf = (key?: Key) => withQuery(key ? `/reviews/${pathOf(key)}` : '/reviews', filters);
  const stepTo = (key?: Key) => key && (() => navigate(hrefOf(key), { replace: Boolean(open) }));
  const show = (next: View) => changeFilters({ view: next, status: '', order: '' });
  useShortcuts({
    j: stepTo(below),
    k: stepTo(above),
    1: () => show('mine'),
    2: () => show('all'),
    3: () => show('closed'),
  });

  function moveOn(decided: Review, isStillOpen: boolean): void {
    const next = nextToDecide(feed.get().listing?.rows ?? [], decided, identity.id, Date.now());
    if (view === 'mine' || (view === 'all' && decided.status !== 'pending')) feed.dismiss(decided);
    if (isStillOpen) navigate(hrefOf(next));
  }

  const noMatch = (
    <Empty
      icon={SearchX}
      title="No reviews match"
      action={<Button onClick={() => changeFilters(UNFILTERED)}>Clear filters</Button>}
    />
  );
  const hasRows = listing && (rows.length > 0 || listing.next !== null);

  return (
    <div className="inbox" data-open={open ? true : undefined} data-empty={!hasRows || undefined}>
      {!open && <title>Inbox · Countersign</title>}
      <section className="queue" aria-label="Queue">
        <header className="bar">
          <h1>Inbox</h1>
          {hasRows && <span className="muted">{sizeOf(listing)}</span>}
          <div className="bar-end">
            <Segmented label="Show" options={VIEWS} value={view} onChange={show} />
          </div>
        </header>
        <QueueFilters view={view} />
        {!listing && (error ? <Failure error={error} retry={() => feed.refresh()} /> : <Loading />)}
        {listing && !hasRows && (isNarrowed(filters) ? noMatch : EMPTY[view])}
        {hasRows && (
          <QueueList
            listing={listing}
            selected={selected}
            hrefOf={hrefOf}
            onNearEnd={() => feed.loadMore()}
          />
        )}
        <QueueFooter feed={feed} />
      </section>
      {open ? (
        <ReviewPane
          key={keyOf(open)}
          reviewKey={open}
          hrefOf={hrefOf}
          onPrevious={stepTo(above)}
          onNext={stepTo(below)}
          onDecided={moveOn}
        />
      ) : (
        <div className="pane unselected">
          {hasRows && (
            <Empty
              icon={Inbox}
              title={`${sizeOf(listing)} ${view === 'closed' ? 'closed' : 'waiting'}`}
              action={
                <Button keys="J" onClick={stepTo(below)}>
                  Open the first
                </Button>
              }
            >
              Press <kbd>?</kbd> to see every shortcut.
            </Empty>
          )}
        </div>
      )}
    </div>
  );
}
