import * as z from "zod";
import { StoredFile } from "./stored.ts";
import { writing } from "./user-files/write.ts";

/** A stored file that holds one list, under `key`. It is read afresh each time. */
export class StoredList<Item> {
  constructor(
    private readonly name: string,
    private readonly version: number,
    private readonly key: string,
    private readonly item: z.ZodType<Item>,
  ) {}

  all(): Item[] {
    return this.file.read()?.[this.key] ?? [];
  }

  /** Puts `items` in place of those that `isReplaced` picks. */
  replace(isReplaced: (item: Item) => boolean, items: readonly Item[]): void {
    const { file } = this;
    const others = this.all().filter((each) => !isReplaced(each));
    writing(file.path, () => file.write({ [this.key]: [...others, ...items] }));
  }

  private get file(): StoredFile<Record<string, Item[]>> {
    return new StoredFile(this.name, this.version, z.object({ [this.key]: z.array(this.item) }));
  }
}
