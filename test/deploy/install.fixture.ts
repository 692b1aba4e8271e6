import { readFileSync } from 'node:fs';
import { Client, eventuallyPasses } from '@countersign/testing';
import { connect } from 'nats';
import { Kubernetes } from './kubernetes.fixture';
import { LocalNode } from './node.fixture';
import { certificate, cleanUp } from './programs.fixture';

export const SERVICES = ['review-gate', 'orchestrator', 'notifier', 'audit'];

/** The chart, installed on a real API server, with its pods as local processes. */
export class Install {
  cluster;
  node;
  brokers = [];
  services = {};
  private ca;
  private connections = [];

  /** With `tls`, the broker gets a certificate in a Secret of that name. */
  async create(values, { tls = undefined } = {}) {
    this.cluster = await Kubernetes.start();
    this.node = await LocalNode.of(this.cluster);
    if (tls) await this.createCertificate(tls);
    await this.cluster.install({
      ...values,
      ingress: { enabled: true, host: 'reviews.example.com' },
      maintenance: { toolbox: { enabled: true }, ...values.maintenance },
    });
    await this.runJob('secrets');
  }

  private async createCertificate(name) {
    const pods = [0, 1, 2].map((index) => this.node.addressOf(`countersign-broker-${index}`));
    const { cert, key } = await certificate(pods);
    this.ca = readFileSync(cert, 'utf8');
    await this.cluster.createSecret(name, {
      'ca.crt': this.ca,
      'tls.crt': this.ca,
      'tls.key': readFileSync(key, 'utf8'),
    });
  }

  async runJob(prefix) {
    const jobs = await this.cluster.list('jobs');
    const job = jobs.find(({ metadata }) => metadata.name.startsWith(`countersign-${prefix}-`));
    return this.node.complete(job);
  }

  async startBroker() {
    const set = await this.cluster.get('statefulsets', 'countersign-broker');
    const names = Array.from({ length: set.spec.replicas }, (_, at) => `countersign-broker-${at}`);
    this.brokers = await Promise.all(names.map((name) => this.node.start(set, { name })));
    await Promise.all(this.brokers.map((broker) => broker.ready()));
  }

  /** One replica of each. It does not wait for them. */
  async launchServices(names = SERVICES) {
    for (const name of names) {
      const deployment = await this.cluster.get('deployments', `countersign-${name}`);
      this.services[name] = await this.node.start(deployment);
    }
  }

  servicesReady() {
    return Promise.all(Object.values(this.services).map((service) => service.ready()));
  }

  /** As `kubectl exec` in the toolbox would. */
  async asOperator(...args) {
    const toolbox = await this.cluster.get('deployments', 'countersign-toolbox');
    return this.node.complete(toolbox, { command: ['countersign', ...args] });
  }

  /** The Service to which the Ingress sends a path, if any. */
  async backendOf(path) {
    const { body } = await this.cluster.call('GET', '/apis/networking.k8s.io/v1/ingresses');
    const [rule] = body.items[0].spec.rules[0].http.paths
      .filter(
        (rule) =>
          path === rule.path || (rule.pathType === 'Prefix' && path.startsWith(`${rule.path}/`)),
      )
      .sort((a, b) => b.path.length - a.path.length);
    return rule?.backend.service.name.replace('countersign-', '');
  }

  /** HTTP through the Ingress's rules, with the token that was generated for `variable`. */
  as(variable) {
    const send = async (method, path, body?, headers?) => {
      const { address } = this.services[await this.backendOf(path.split('?')[0])];
      const { [variable]: token } = await this.cluster.secret('countersign-variables');
      return new Client(`http://${address}:8080`, token).send(method, path, body, headers);
    };
    return {
      get: (path) => send('GET', path),
      post: (path, body, headers?) => send('POST', path, body, headers),
    };
  }

  /** A stock NATS client with a generated password. */
  async nats(user, options = {}) {
    const { [user]: pass } = await this.cluster.secret('countersign-broker');
    const servers = `${this.brokers.at(-1).address}:4222`;
    const tls = this.ca && { ca: this.ca, servername: 'countersign' };
    const connection = await connect({ servers, user, pass, tls, ...options });
    this.connections.push(connection);
    return connection;
  }

  /** What the broker has refused the services, which should be nothing. */
  get refusedToServices() {
    return this.brokers
      .flatMap(({ stderr }) => stderr.split('\n'))
      .filter((line) => /"countersign-[\w-]+".*Violation|:countersign-.*Violation/.test(line));
  }

  async entryOf(namespace, id) {
    let entry;
    await eventuallyPasses(async () => {
      const { body } = await this.as('REVIEWER_TOKEN').get(
        `/v1/audit/entries?namespace=${namespace}&id=${id}`,
      );
      expect(body.items).toHaveLength(1);
      [entry] = body.items;
    });
    return entry;
  }

  async stop() {
    await Promise.all(this.connections.map((connection) => connection.close()));
    await cleanUp();
  }
}
