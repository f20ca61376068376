export async function buildExtension(): Promise<string[]> {
  return [];
}
