import {
  Ban,
  Circle,
  CircleCheck,
  CircleDashed,
  CircleDot,
  CircleSlash,
  CircleX,
  ClockAlert,
  LoaderCircle,
  MessageCircle,
  OctagonX,
  RefreshCw,
  type LucideIcon,
} from 'lucide-react';
import type { ReactNode } from 'react';
import { sentence } from './words';

export type Tone = 'neutral' | 'accent' | 'good' | 'warn' | 'bad';

/** Reviews, runs, tasks and deliveries share one look for each word. */
const LOOKS: Record<string, [Tone, LucideIcon]> = {
  pending: ['warn', CircleDot],
  waiting: ['warn', CircleDot],
  retrying: ['warn', RefreshCw],
  running: ['accent', LoaderCircle],
  not_started: ['neutral', CircleDashed],
  blocked: ['neutral', CircleSlash],
  approved: ['good', CircleCheck],
  completed: ['good', CircleCheck],
  delivered: ['good', CircleCheck],
  answered: ['good', MessageCircle],
  rejected: ['bad', CircleX],
  failed: ['bad', CircleX],
  stopped: ['bad', OctagonX],
  expired: ['neutral', ClockAlert],
  cancelled: ['neutral', Ban],
  skipped: ['neutral', CircleSlash],
  dismissed: ['neutral', CircleSlash],
};

export function lookOf(status: string): [Tone, LucideIcon] {
  return LOOKS[status] ?? ['neutral', Circle];
}

export function StatusIcon({ status }: { status: string }): ReactNode {
  const [tone, Icon] = lookOf(status);
  return <Icon className="toned" data-tone={tone} role="img" aria-label={sentence(status)} />;
}

interface BadgeProps {
  tone?: Tone;
  icon?: LucideIcon;
  children: ReactNode;
}

export function Badge({ tone = 'neutral', icon: Icon, children }: BadgeProps): ReactNode {
  return (
    <span className="badge" data-tone={tone}>
      {Icon && <Icon />}
      {children}
    </span>
  );
}

export function StatusBadge({ status }: { status: string }): ReactNode {
  const [tone, icon] = lookOf(status);
  return (
    <Badge tone={tone} icon={icon}>
      {sentence(status)}
    </Badge>
  );
}

/** The options of a filter by status. */
export function statusOptions(any: string, statuses: string[]): Record<string, string> {
  return { '': any, ...Object.fromEntries(statuses.map((status) => [status, sentence(status)])) };
}

export const CLOSED_OPTIONS = statusOptions('Any outcome', [
  'approved',
  'rejected',
  'answered',
  'expired',
  'cancelled',
]);
