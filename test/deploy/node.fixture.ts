import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { CLI, eventuallyPasses, loopbackAddresses } from '@countersign/testing';
import { NAMESPACE } from './kubernetes.fixture';
import { newFolder, outputOf, podOf, start } from './programs.fixture';

const SERVICE_ACCOUNT = '/var/run/secrets/kubernetes.io/serviceaccount';

/**
 * Stands in for the kubelet: it runs a pod's containers as local processes, with the command,
 * environment and files that the API server holds for them. Only mount paths and addresses change.
 */
export class LocalNode {
  private addresses = new Map();
  private claims = new Map();

  private constructor(
    private cluster,
    private nextAddress,
  ) {}

  static async of(cluster) {
    return new LocalNode(cluster, await loopbackAddresses());
  }

  addressOf(pod) {
    if (!this.addresses.has(pod)) this.addresses.set(pod, this.nextAddress());
    return this.addresses.get(pod);
  }

  /** The folder behind a PersistentVolumeClaim. */
  claim(name) {
    if (!this.claims.has(name)) this.claims.set(name, newFolder());
    return this.claims.get(name);
  }

  loseClaim(name) {
    this.claims.delete(name);
  }

  /** Starts a pod of a workload. `ready` waits for its startup and readiness probes. */
  async start(workload, { name = `${workload.metadata.name}-0`, command = undefined } = {}) {
    const pod = { name, root: newFolder(), workload, spec: podOf(workload).spec };
    const [container] = pod.spec.containers;
    await this.mount(pod);
    for (const init of pod.spec.initContainers ?? []) await outputOf(await this.launch(pod, init));
    const program = await this.launch(pod, { ...container, ...(command && { command }) });
    const address = this.addressOf(name);
    const probe = async ({ httpGet: { path, port } }) => {
      const { containerPort } = container.ports.find((each) => each.name === port);
      const { status } = await fetch(`http://${address}:${containerPort}${path}`);
      if (status !== 200) throw new Error(`${name}${path} answered ${status}`);
    };
    const ready = () =>
      eventuallyPasses(async () => {
        for (const kind of ['startup', 'liveness', 'readiness'])
          await probe(container[`${kind}Probe`]);
      }).catch((error) => {
        throw new Error(`${error.message}\n${(program.stdout + program.stderr).slice(-4000)}`);
      });
    return Object.assign(program, { address, ready });
  }

  /** Runs a Job's pod to its end, and gives what it printed. */
  async complete(workload, options?) {
    return outputOf(await this.start(workload, options));
  }

  private async mount(pod) {
    const { initContainers = [], containers, volumes = [] } = pod.spec;
    const mounts = [...initContainers, ...containers].flatMap((each) => each.volumeMounts ?? []);
    pod.mounts = new Map(mounts.map(({ mountPath, name }) => [mountPath, name]));
    const files = new Map();
    for (const [path, name] of pod.mounts) {
      const volume = volumes.find((each) => each.name === name);
      const isClaim = !volume || volume.persistentVolumeClaim;
      mkdirSync(join(pod.root, isClaim ? dirname(path) : path), { recursive: true });
      if (isClaim) {
        const claim = volume?.persistentVolumeClaim.claimName ?? `${name}-${pod.name}`;
        symlinkSync(this.claim(claim), join(pod.root, path));
      } else {
        for (const [file, text] of await this.filesOf(volume)) files.set(join(path, file), text);
      }
    }
    if (pod.spec.automountServiceAccountToken !== false) {
      pod.mounts.set(SERVICE_ACCOUNT, 'token');
      mkdirSync(join(pod.root, SERVICE_ACCOUNT), { recursive: true });
      files.set(
        `${SERVICE_ACCOUNT}/token`,
        await this.cluster.tokenOf(pod.spec.serviceAccountName),
      );
      files.set(`${SERVICE_ACCOUNT}/ca.crt`, readFileSync(this.cluster.ca, 'utf8'));
    }
    for (const [path, text] of files) writeFileSync(join(pod.root, path), this.local(pod, text));
  }

  private async filesOf({ configMap, secret, projected }) {
    if (configMap)
      return Object.entries((await this.cluster.get('configmaps', configMap.name)).data);
    if (projected) return (await Promise.all(projected.sources.map((s) => this.filesOf(s)))).flat();
    if (!secret) return [];
    const data = await this.cluster.secret(secret.secretName ?? secret.name);
    return (
      secret.items?.map(({ key, path }) => [path, required(data, key)]) ?? Object.entries(data)
    );
  }

  private async launch(pod, { command = ['countersign'], args = [], env = [] }) {
    const variables = {
      KUBERNETES_SERVICE_HOST: this.cluster.host,
      KUBERNETES_SERVICE_PORT: `${this.cluster.port}`,
    };
    const expand = (text) =>
      this.local(
        pod,
        text.replace(/\$\((\w+)\)/g, (_, name) => required(variables, name)),
      );
    for (const { name, value, valueFrom } of env) {
      const reference = valueFrom?.secretKeyRef;
      if (reference)
        variables[name] = required(await this.cluster.secret(reference.name), reference.key);
      else variables[name] = valueFrom ? pod.name : expand(value);
    }
    const [binary, ...rest] = [...command, ...args].map(expand);
    return binary === 'nats-server'
      ? start(process.env.NATS_SERVER_BIN, rest, variables)
      : start(process.execPath, [CLI, ...rest], variables);
  }

  /** A Service's name leads to its first pod. */
  private local({ name, root, mounts }, text) {
    const dnsName = new RegExp(`([\\w-]+)(\\.[\\w-]+)?\\.${NAMESPACE}\\.svc`, 'g');
    const mountPath = new RegExp(
      `(?<=^|[\\s="])(${[...mounts.keys()].join('|')})(?=$|[\\s/"])`,
      'g',
    );
    return text
      .replace(mountPath, (path) => join(root, path))
      .replace(dnsName, (_, host, service) => this.addressOf(service ? host : `${host}-0`))
      .replaceAll('0.0.0.0', this.addressOf(name));
  }
}

function required(values, key) {
  if (values[key] === undefined) throw new Error(`The pod needs ${key}, which is not there.`);
  return values[key];
}
