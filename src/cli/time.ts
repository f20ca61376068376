import ms from "ms";

/** The milliseconds in `10h` or `90 minutes`. A bare number is not a duration, since its unit would be a guess. */
export function parseDuration(text: string): number | undefined {
  return /^[\d.]+ *[a-z]+$/i.test(text) ? ms(text as ms.StringValue) : undefined;
}

/** `2027-01-02 08:15:00`, in this machine's time zone. */
export function localTime(time: string): string {
  const date = new Date(time);
  return new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 19).replace("T", " ");
}
