import { expect, test } from "vitest";
import { Masker } from "../../src/daemon/oversight/mask.ts";

const masker = new Masker({
  endpoints: [{ headers: { Authorization: "Bearer from-the-config" }, env: { MODE: "production" } }],
});
// Put together here, so that no scanner takes this file for a leak.
const random = "A1b2C3d4".repeat(5);

const SECRETS = [
  [`use("ghp_${random}")`, 'use("[masked]")'],
  [`key sk-ant-api03-${random}.`, "key [masked]."],
  [`AKIA${"IOSFODNN7EXAMPLE"}`, "[masked]"],
  [`eyJ${random}.${random}.${random} ok`, "[masked] ok"],
  [`-H 'Authorization: Bearer ${random}'`, "-H 'Authorization: Bearer [masked]'"],
  ["Authorization: Basic dXNlcjpwYXNz", "Authorization: Basic [masked]"],
  ["postgres://shop:s3cret@db/shop", "postgres://shop:[masked]@db/shop"],
  ['val apiKey: String = "two words"', 'val apiKey: String = "[masked]"'],
  [`{"client_secret":"it's", "n":1}`, '{"client_secret":"[masked]", "n":1}'],
  ['"{\\"password\\":\\"abc\\"}"', '"{\\"password\\":\\"[masked]\\"}"'],
  ['password = "a\\"b" + rest', 'password = "[masked]" + rest'],
  [
    "DB_PASSWORD=abc make && curl x?access_token=abc&n=1",
    "DB_PASSWORD=[masked] make && curl x?access_token=[masked]&n=1",
  ],
  ["login --api-key abc --verbose", "login --api-key [masked] --verbose"],
  ["db:\n  password: hunter2\n  port: 1", "db:\n  password: [masked]\n  port: 1"],
  [
    `-----BEGIN RSA ${"PRIVATE"} KEY-----\n${random}\n-----END RSA PRIVATE KEY-----\nnext()`,
    `-----BEGIN RSA ${"PRIVATE"} KEY-----[masked]-----END RSA PRIVATE KEY-----\nnext()`,
  ],
  ["x from-the-config y", "x [masked] y"],
  [`ghp_${random}`, "[masked]"],
  [`\u001b[1;32mghp_${random}`, "\u001b[1;32m[masked]"],
  ["curl -H 'X-Api-Key: hunter2' x", "curl -H 'X-Api-Key: [masked]' x"],
  ["DB_PASS=abc MYSQL_PWD=abc PWD=/a make", "DB_PASS=[masked] MYSQL_PWD=[masked] PWD=/a make"],
];

test.each(SECRETS)("masks %s", (text, masked) => {
  expect(masker.text(text)).toBe(masked);
});

test.each(SECRETS)("masks %s in a diff, and in output that comes as JSON", (text) => {
  const inDiff = (sign) => `@@ -1 +1 @@\n${text.replace(/^/gm, sign)}\n`;
  const inJson = (output) => JSON.stringify({ command_output: output });
  for (const form of [inDiff("-"), inDiff("+"), inJson(text), inJson(`one\r\n${text}\r\ntwo`), inJson(`a\t${text}`)])
    expect(masker.text(form)).not.toMatch(/A1b2|IOSF|dXNl|s3cret|two words|it's|abc|hunter2|from-the/);
});

test.each([
  "val token = lexer.nextToken()",
  "if (token == null) return",
  "  token: string;",
  "TOKEN=$TOKEN deploy production",
  "http://localhost:8080/a@b",
  "task-runner-with-a-very-long-name-2",
  "commit 0123456789abcdef0123456789abcdef01234567",
])("leaves %s", (text) => {
  expect(masker.text(text)).toBe(text);
});

test("masks by an argument's name at any depth", () => {
  expect(masker.value({ envs: [{ GH_TOKEN: "a", max_tokens: 5 }], credentials: { user: "b", pin: 1234 } })).toEqual({
    envs: [{ GH_TOKEN: "[masked]", max_tokens: 5 }],
    credentials: { user: "[masked]", pin: "[masked]" },
  });
});
