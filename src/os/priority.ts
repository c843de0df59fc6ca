import priority from "./sh/priority.sh";

/** Shell text: `give_way <pid>` leaves that process, and all that it starts, only what nothing else wants. */
export const GIVE_WAY = priority.text;
