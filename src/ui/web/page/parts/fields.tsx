import type { JSX } from "preact";

interface ChoiceProps {
  label: string;
  name: string;
  options: readonly string[];
  /** What choosing nothing is called. */
  blank?: string;
}

export function Choice({ label, name, options, blank }: ChoiceProps): JSX.Element {
  return (
    <label class="field">
      <span>{label}</span>
      <select name={name} aria-label={label}>
        {blank && <option value="">{blank}</option>}
        {options.map((option) => (
          <option key={option}>{option}</option>
        ))}
      </select>
    </label>
  );
}

/** The fields that are filled in. */
export function filledIn(form: HTMLFormElement): Record<string, string> {
  const fields = [...new FormData(form)].map(([name, value]) => [name, String(value).trim()]);
  return Object.fromEntries(fields.filter(([, value]) => value !== ""));
}

interface SwitchProps<Value> {
  label: string;
  options: readonly { value: Value; name: string }[];
  value: Value;
  onChange(value: Value): void;
}

export function Switch<Value>({ label, options, value, onChange }: SwitchProps<Value>): JSX.Element {
  return (
    <fieldset class="switch" aria-label={label}>
      {options.map((each) => (
        <button key={each.name} type="button" aria-pressed={each.value === value} onClick={() => onChange(each.value)}>
          {each.name}
        </button>
      ))}
    </fieldset>
  );
}
