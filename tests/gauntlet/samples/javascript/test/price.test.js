import assert from "node:assert";
import test from "node:test";
import { total } from "../src/price.js";

test("total", () => assert.equal(total(3, 4), 12));
