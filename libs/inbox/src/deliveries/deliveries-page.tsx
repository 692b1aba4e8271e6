import type { Delivery } from '@countersign/contracts';
import { useMutation } from '@tanstack/react-query';
import { Send } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { pathOf, queryClient, send } from '../api/http';
import { usePages } from '../api/pages';
import { PlainText } from '../content/plain-text';
import { holds, useIdentity } from '../session/session';
import { Button } from '../ui/button';
import { FilterInput, Select } from '../ui/choices';
import { Page, PagedTable } from '../ui/page';
import { Empty } from '../ui/states';
import { StatusBadge, statusOptions } from '../ui/status';
import { Ago } from '../ui/time';
import { toast } from '../ui/toast';
import { useUrlState } from '../ui/url-state';
import { count, newsOf } from '../ui/words';

const ROUTE = '/v1/deliveries';
const FILTER_NAMES = ['review', 'status', 'channel'] as const;
const STATUSES = statusOptions('Any status', ['failed', 'retrying', 'delivered', 'dismissed']);

function Remedies({ delivery }: { delivery: Delivery }): ReactNode {
  const { mutate, isPending } = useMutation({
    mutationFn: (verb: string) => send<Delivery>('POST', `${ROUTE}/${pathOf(delivery)}/${verb}`),
    onSuccess: ({ status, channel }) => toast(`${channel}: ${status}`),
    onError: (error) => toast(error.message),
    onSettled: () => queryClient.invalidateQueries({ queryKey: [ROUTE] }),
  });
  return (
    <div className="cluster">
      <Button busy={isPending} onClick={() => mutate('retry')}>
        Retry
      </Button>
      <Button tone="quiet" busy={isPending} onClick={() => mutate('dismiss')}>
        Dismiss
      </Button>
    </div>
  );
}

function DeliveryRow({ delivery }: { delivery: Delivery }): ReactNode {
  const { namespace, review, run, status, cause } = delivery;
  const isAdmin = holds(useIdentity(), ['admin'], namespace);
  const about = pathOf({ namespace, id: review ?? run ?? '' });
  return (
    <tr>
      <td>
        <strong>{newsOf(delivery)}</strong> · {delivery.channel}
        <small>
          <Link href={`/${review ? 'reviews' : 'runs'}/${about}`}>{about}</Link>
        </small>
      </td>
      <td>
        <StatusBadge status={status} />
      </td>
      <td>
        <Ago time={delivery.updatedAt} />
      </td>
      <td>
        {count(delivery.attempts, 'attempt')}
        {cause && status !== 'delivered' && (
          <small>
            <PlainText text={cause} />
          </small>
        )}
      </td>
      <td>{isAdmin && status === 'failed' && <Remedies delivery={delivery} />}</td>
    </tr>
  );
}

export function DeliveriesPage(): ReactNode {
  const [filters, , bind] = useUrlState(FILTER_NAMES);
  const deliveries = usePages<Delivery>(ROUTE, filters);
  const empty = (
    <Empty icon={Send} title="No deliveries found">
      What is sent to Slack, Teams, mail and webhooks is listed here.
    </Empty>
  );
  return (
    <Page title="Deliveries">
      <div className="toolbar">
        <FilterInput label="Review id" isMain {...bind('review')} />
        <Select label="Status" options={STATUSES} {...bind('status')} />
        <FilterInput label="Channel" {...bind('channel')} />
      </div>
      <PagedTable
        pages={deliveries}
        columns={['Notification', 'Status', 'Updated', 'Tried', 'Actions']}
        empty={empty}
      >
        {(delivery) => <DeliveryRow key={pathOf(delivery)} delivery={delivery} />}
      </PagedTable>
    </Page>
  );
}
