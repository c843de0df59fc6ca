import type { SampleTicket } from "./throw-away.ts";

export const DEMO_FILES: Record<string, string> = {
  "README.md": "# shop\n\nA sample for crew's demo. Prices are in cents. `node --test` runs the tests.\n",
  ".crew.yaml": "gates:\n  test: node --test\n",
  "cart.mjs": "export const total = (items) => items.reduce((sum, item) => sum + item.price, 0);\n",
  "cart.test.mjs": testFile("cart", "total", "total([{ price: 250 }, { price: 100 }])", "350"),
};

interface DemoTicket extends SampleTicket {
  /** The files that the scripted agent writes. */
  solution: Record<string, string>;
  /** What it gets wrong at first, so that a gate fails. */
  slip?: Record<string, string>;
}

function testFile(module: string, name: string, call: string, expected: string): string {
  return `import assert from "node:assert";
import test from "node:test";
import { ${name} } from "./${module}.mjs";

test("${name}", () => assert.equal(${call}, ${expected}));
`;
}

export const DEMO_TICKETS: readonly DemoTicket[] = [
  {
    identifier: "DEMO-1",
    title: "Format prices in dollars",
    description: "In shop, add `formatPrice(cents)` to price.mjs, so that 350 gives `$3.50`. Add a test.",
    solution: {
      "price.mjs": 'export const formatPrice = (cents) => "$" + (cents / 100).toFixed(2);\n',
      "price.test.mjs": testFile("price", "formatPrice", "formatPrice(350)", '"$3.50"'),
    },
  },
  {
    identifier: "DEMO-2",
    title: "Apply a percentage discount",
    description: "In shop, add `discount(cents, percent)` to discount.mjs, rounded to whole cents. Add a test.",
    slip: { "discount.mjs": "export const discount = (cents, percent) => cents * (1 - percent / 100);\n" },
    solution: {
      "discount.mjs": "export const discount = (cents, percent) => Math.round(cents * (1 - percent / 100));\n",
      "discount.test.mjs": testFile("discount", "discount", "discount(999, 10)", "899"),
    },
  },
  {
    identifier: "DEMO-3",
    title: "Print a receipt",
    description: "In shop, add `receipt(items)` to receipt.mjs, giving `Total: $3.50` through formatPrice. Add a test.",
    blockedBy: "DEMO-1",
    solution: {
      "receipt.mjs": `import { total } from "./cart.mjs";
import { formatPrice } from "./price.mjs";

export const receipt = (items) => "Total: " + formatPrice(total(items));
`,
      "receipt.test.mjs": testFile("receipt", "receipt", "receipt([{ price: 350 }])", '"Total: $3.50"'),
    },
  },
];
