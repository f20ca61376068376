/** Lets any number of questions use a server together, and one that shows it unsaved text use it alone. */
export class ServerAccess {
  private readonly running = new Set<Promise<unknown>>();
  private exclusive: Promise<void> | undefined;

  async shared<Result>(work: () => Promise<Result>): Promise<Result> {
    while (this.exclusive) await this.exclusive;
    const working = work();
    this.running.add(working);
    return working.finally(() => this.running.delete(working));
  }

  async alone<Result>(work: () => Promise<Result>): Promise<Result> {
    while (this.exclusive) await this.exclusive;
    const working = Promise.allSettled(this.running).then(work);
    const release = (): void => {
      this.exclusive = undefined;
    };
    this.exclusive = working.then(release, release);
    return working;
  }
}
