type Instruction = [code: number, ifTrue: number, ifFalse: number, value: number];

const LOAD = 0x20;
const JUMP_IF_EQUAL = 0x15;
const RETURN = 0x06;
const OFFSET = { call: 0, architecture: 4, secondArgument: 24 };
const ALLOW = 0x7fff0000;
const REFUSE = 0x00050001;
const TIOCSTI = 0x5412;
const TIOCLINUX = 0x541c;

/** The number of ioctl in every calling convention that an x64 or arm64 kernel accepts. */
const IOCTL_CALLS = [
  [0xc000003e, 16],
  [0xc000003e, 0x40000000 + 514],
  [0x40000003, 54],
  [0xc00000b7, 29],
  [0x40000028, 54],
] as const;

export const FILTERED_ARCHITECTURES = ["x64", "arm64"];

/**
 * A filter that refuses typing into the terminal, as a format for printf. bubblewrap's own answer, a new session,
 * would lose window resizes.
 */
export function terminalFilter(): string {
  const program: Instruction[] = [
    ...IOCTL_CALLS.flatMap(([architecture, call], index): Instruction[] => [
      [LOAD, 0, 0, OFFSET.architecture],
      [JUMP_IF_EQUAL, 0, 2, architecture],
      [LOAD, 0, 0, OFFSET.call],
      [JUMP_IF_EQUAL, (IOCTL_CALLS.length - 1 - index) * 4 + 1, 0, call],
    ]),
    [RETURN, 0, 0, ALLOW],
    [LOAD, 0, 0, OFFSET.secondArgument],
    [JUMP_IF_EQUAL, 2, 0, TIOCSTI],
    [JUMP_IF_EQUAL, 1, 0, TIOCLINUX],
    [RETURN, 0, 0, ALLOW],
    [RETURN, 0, 0, REFUSE],
  ];
  const bytes = Buffer.alloc(program.length * 8);
  program.forEach(([code, ifTrue, ifFalse, value], index) => {
    bytes.set([code, 0, ifTrue, ifFalse], index * 8);
    bytes.writeUInt32LE(value, index * 8 + 4);
  });
  return [...bytes].map((byte) => `\\${byte.toString(8)}`).join("");
}
