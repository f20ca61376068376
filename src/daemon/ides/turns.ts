/** Runs the tasks that share a key one after another, and others side by side. */
export class Turns {
  private readonly last = new Map<string, Promise<unknown>>();

  take<Value>(key: string, task: () => Promise<Value>): Promise<Value> {
    const turn = (this.last.get(key) ?? Promise.resolve()).then(task, task);
    this.last.set(key, turn);
    return turn;
  }
}
