import { ListFilter } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { Button, IconButton } from '../ui/button';
import { FilterInput, Select } from '../ui/choices';
import { CLOSED_OPTIONS } from '../ui/status';
import { useUrlState } from '../ui/url-state';
import { defaultOrderOf, FILTER_NAMES, type Filters, type View } from './filters';

const KINDS = { '': 'Any kind', output: 'Outputs', tool_call: 'Tool calls', input: 'Questions' };
const RISKS = { '': 'Any risk', critical: 'Critical', high: 'High', medium: 'Medium', low: 'Low' };
const ORDERS = { oldest: 'Oldest first', newest: 'Newest first' };

export const UNFILTERED = { q: '', kind: '', risk: '', status: '', namespace: '' };

export function isNarrowed(filters: Filters): boolean {
  return Object.keys(UNFILTERED).some((name) => filters[name as keyof Filters]);
}

export function QueueFilters({ view }: { view: View }): ReactNode {
  const [filters, change, bind] = useUrlState(FILTER_NAMES);
  const hasChoices = isNarrowed({ ...filters, q: '' });
  const [isOpen, setOpen] = useState(hasChoices);
  return (
    <div className="queue-filters">
      <div className="cluster">
        <FilterInput label="Search" isMain {...bind('q')} />
        <IconButton
          label="Filters"
          icon={ListFilter}
          tone={hasChoices ? 'accent' : 'quiet'}
          aria-expanded={isOpen}
          onClick={() => setOpen(!isOpen)}
        />
      </div>
      {isOpen && (
        <div className="queue-choices">
          <Select label="Kind" options={KINDS} {...bind('kind')} />
          <Select label="Risk" options={RISKS} {...bind('risk')} />
          <FilterInput label="Namespace" {...bind('namespace')} />
          <Select
            label="Order"
            options={ORDERS}
            {...bind('order')}
            value={filters.order || defaultOrderOf(view)}
          />
          {view === 'closed' && (
            <Select label="Outcome" options={CLOSED_OPTIONS} {...bind('status')} />
          )}
          {hasChoices && (
            <Button tone="quiet" onClick={() => change(UNFILTERED)}>
              Clear filters
            </Button>
          )}
        </div>
      )}
    </div>
  );
}
