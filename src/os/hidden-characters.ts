/** Tabs and newlines are left alone, and so is the selector that makes an emoji coloured. */
const HIDDEN =
  /(?![\n\t]|(?<=\p{Extended_Pictographic})\ufe0f)[\p{Cc}\p{Cf}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]/gu;

/** Spells out what a browser or a terminal would hide or act on, so that code reads as it runs. */
export function spellHidden(text: string, [open, close] = ["⟨", "⟩"]): string {
  return text.replace(
    HIDDEN,
    (character) => `${open}U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")}${close}`,
  );
}
