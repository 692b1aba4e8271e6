import { Clock } from 'lucide-react';
import type { ReactNode } from 'react';
import { Store, useStore } from './store';
import { span } from './words';

const TICK_MS = 10_000;
const SOON_SECONDS = 3600;

const clock = new Store(Date.now());
setInterval(() => clock.set(Date.now()), TICK_MS);

/** Negative once the time has passed. */
export function useSecondsUntil(time = ''): number {
  return (Date.parse(time) - useStore(clock)) / 1000;
}

const FULL = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'short' });

export function FullTime({ time }: { time: string }): ReactNode {
  return (
    <time dateTime={time} title={time}>
      {FULL.format(new Date(time))}
    </time>
  );
}

export function Ago({ time, isBrief }: { time: string; isBrief?: boolean }): ReactNode {
  const seconds = -useSecondsUntil(time);
  const [recent, suffix] = isBrief ? ['now', ''] : ['just now', ' ago'];
  return (
    <time dateTime={time} title={FULL.format(new Date(time))}>
      {seconds < 60 ? recent : span(seconds) + suffix}
    </time>
  );
}

export function Deadline({ time }: { time: string }): ReactNode {
  const seconds = useSecondsUntil(time);
  return (
    <span className="with-icon toned" data-tone={seconds < SOON_SECONDS ? 'bad' : 'neutral'}>
      <Clock />
      <time dateTime={time} title={FULL.format(new Date(time))}>
        {seconds < 60 ? 'Due now' : `${span(seconds)} left`}
      </time>
    </span>
  );
}
