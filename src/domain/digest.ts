/** Eight hex digits (FNV-1a). They tell texts apart within one run, and are no defence against a chosen one. */
export function shortDigest(text: string): string {
  let hash = 0x811c9dc5;
  for (const character of text) hash = Math.imul(hash ^ character.charCodeAt(0), 0x01000193);
  return (hash >>> 0).toString(16).padStart(8, "0");
}
