/** The variable that holds the port of the `.crew.yaml` service with this name. */
export function portVariable(name: string): string {
  return `CREW_${name.toUpperCase().replace(/\W/g, "_")}_PORT`;
}
