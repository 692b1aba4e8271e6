import { Bus } from '@countersign/bus';
import { Injectable } from '@nestjs/common';
import { Runtime } from '../service';

/** Answers why the replica should get no traffic, or undefined when it may. */
export type ReadinessCheck = () => string | undefined;

@Injectable()
export class Health {
  private readonly checks: ReadinessCheck[];

  constructor(bus: Bus, { stopping }: Runtime) {
    this.checks = [
      () => (stopping.aborted ? 'The service is draining.' : undefined),
      () => (bus.isConnected ? undefined : 'The broker is out of reach.'),
    ];
  }

  require(check: ReadinessCheck): void {
    this.checks.push(check);
  }

  get obstacles(): string[] {
    return this.checks.flatMap((check) => check() ?? []);
  }
}
