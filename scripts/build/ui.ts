export async function buildUi(): Promise<string[]> {
  return [];
}
