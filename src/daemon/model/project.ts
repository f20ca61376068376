export interface Project {
  readonly name: string;
  /** Real path. */
  readonly path: string;
}

/** How an IDE stopped having a project. Closing the project counts as `quit`. */
export type Departure = "crashed" | "quit";

/** The IDE that last had a project. Stored. */
export interface LastIde {
  /** The IDE's id, such as `goland`. */
  readonly id: string;
  /** Absent while it is open, and if no daemon saw it go. */
  readonly departure?: Departure;
  /** When it was opened or left, in epoch milliseconds. */
  readonly at: number;
}
