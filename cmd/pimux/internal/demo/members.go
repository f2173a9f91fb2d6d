package demo

import (
	_ "embed"
	"fmt"

	"pimux/cmd/internal/scripted"
)

// What the members write. The implementer's first draft has a real bug, which the tester's tests catch.
var (
	//go:embed work/contract.md
	contract string
	//go:embed work/discount.test.js
	discountTests string
	//go:embed work/discount.js
	discountDraft string
)

func architect() []step {
	return []step{
		{always(think("A contract has to fit the code that exists, so I should read before I decide anything.",
			"I'll start with how a cart is priced today, and what the tests already promise.").
			Call("read", path("README.md")).Call("read", path("src/cart.js")).Call("read", path("test/cart.test.js"))),
			shows("export function checkout")},
		{always(think("Amounts are whole cents, so a percentage needs a rounding rule. Shipping depends on the subtotal: "+
			"if the discount came first, a code could push an order under $50 and cost the customer money.",
			"`checkout` is the only entry point, so an optional second argument keeps every caller working.\n\n"+contract).
			Call("team_finish", outcome("checkout takes an optional code; four rules cover case, limits, shipping and errors.", contract))),
			nil},
	}
}

func tester() []step {
	return []step{
		{always(scripted.Say("I have the architect's contract. First a look at the existing tests, to match their style.").
			Call("read", path("test/cart.test.js"))),
			shows("node:test")},
		{always(think("One test for the rounding and one for each rule, with amounts that sit on the edges.",
			"Each test aims at an edge: **$19.99** for rounding, a **$3** cart for the limit, and exactly **$50** for shipping.").
			Call("write", scripted.Args{"path": "test/discount.test.js", "content": discountTests})),
			shows("Successfully wrote")},
		{always(runTests("Nothing is implemented yet, so every new test should fail. One that passes now proves nothing.")),
			failing(5)},
		{func(t testRun) scripted.Reply {
			return scripted.Say(fmt.Sprintf("As it should be: the **%d new tests fail**, and the %d old ones still pass.", t.failed, t.passed)).
				Call("team_finish", outcome(fmt.Sprintf("Wrote %d failing tests from the contract.", t.failed),
					"They are in test/discount.test.js. Run them with `node --test`."))
		}, nil},
	}
}

func implementer() []step {
	return []step{
		{always(scripted.Say("The contract and the failing tests are ready. I'll read the tests and the code they call.").
			Call("read", path("test/discount.test.js")).Call("read", path("src/cart.js"))),
			shows("SAVE10")},
		{always(think("A plain object would treat \"constructor\" as a code. A Map has no inherited keys.",
			"The rules get a module of their own, as a table, so that a new code is one line.").
			Call("write", scripted.Args{"path": "src/discount.js", "content": discountDraft})),
			shows("Successfully wrote")},
		{always(scripted.Say("Now `checkout`. Shipping still looks at the subtotal, before the discount.").
			Call("edit", edits("src/cart.js",
				"const SHIPPING =", "import { discountFor } from \"./discount.js\";\n\nconst SHIPPING =",
				"checkout(items) {", "checkout(items, code) {",
				"  return { subtotal, shipping, total: subtotal + shipping };",
				"  const discount = discountFor(code, subtotal);\n  return { subtotal, discount, shipping, total: subtotal - discount + shipping };"))),
			shows("Successfully replaced")},
		{always(runTests("That should cover it. Let me run the tests.")), failing(1)},
		{func(t testRun) scripted.Reply {
			return think("FIVEOFF gives 500 whatever the cart holds. The limit belongs after the lookup, where it covers every code.",
				fmt.Sprintf("%d tests pass, but one caught me out: *%s*. I forgot the limit, so $5 off a $3 cart eats into the shipping.",
					t.passed, t.firstFailure)).
				Call("edit", edits("src/discount.js", "return rule(subtotal);", "return Math.min(rule(subtotal), subtotal);"))
		}, shows("Successfully replaced")},
		{always(runTests("Once more.")), failing(0)},
		{func(t testRun) scripted.Reply {
			return scripted.Say(fmt.Sprintf("**All %d tests pass.**\n\n- `src/discount.js` holds the codes and the limit.\n"+
				"- `src/cart.js` takes the optional code and returns `discount`.", t.passed)).
				Call("team_finish", outcome(fmt.Sprintf("Added discount codes; all %d tests pass.", t.passed),
					"New: src/discount.js. Changed: src/cart.js. The tests are as the tester wrote them."))
		}, nil},
	}
}

func reviewer() []step {
	const probe = `node --input-type=module -e '
import { checkout } from "./src/cart.js";
console.log(JSON.stringify(checkout([], "FIVEOFF")));
try { checkout([], "constructor"); } catch (error) { console.log(error.message); }'`
	return []step{
		{always(scripted.Say("I'll judge the change itself, not the implementer's account of it.").
			Call("bash", scripted.Args{"command": "git status --short && git diff"}).Call("read", path("src/discount.js"))),
			shows("Math.min")},
		{always(runTests("The diff is small and follows the contract. Now my own run of the tests.")), failing(0)},
		{always(think("The tests cover the four rules. What is left is input that nobody planned for.",
			"They pass. Two cases have no test, so I'll try them: an empty cart, and a code named like an object property.").
			Call("bash", scripted.Args{"command": probe})),
			func(results string) bool {
				return shows(`"discount":0`)(results) && shows("Unknown discount code: constructor")(results)
			}},
		{func(t testRun) scripted.Reply {
			return scripted.Say(fmt.Sprintf("## Approved\n\n| Check | Result |\n|---|---|\n| Tests | %d pass, none fail |\n"+
				"| Empty cart | no discount |\n| The code `constructor` | refused |\n\n"+
				"One thing for later: an empty cart is charged for shipping, as it was before this change.", t.passed)).
				Call("team_finish", outcome(fmt.Sprintf("Approved: %d tests pass, and two further edge cases hold.", t.passed),
					"Not caused by this change: an empty cart is charged for shipping."))
		}, nil},
	}
}

func think(thinking, text string) scripted.Reply {
	return scripted.Reply{Thinking: thinking, Text: text}
}

func runTests(text string) scripted.Reply {
	return scripted.Say(text).Call("bash", scripted.Args{"command": testCommand})
}

func path(name string) scripted.Args { return scripted.Args{"path": name} }

func outcome(summary, handoff string) scripted.Args {
	return scripted.Args{"summary": summary, "handoff": handoff}
}

// edits gives the arguments of Pi's edit tool for pairs of old and new text.
func edits(file string, pairs ...string) scripted.Args {
	var list []scripted.Args
	for i := 0; i < len(pairs); i += 2 {
		list = append(list, scripted.Args{"oldText": pairs[i], "newText": pairs[i+1]})
	}
	return scripted.Args{"path": file, "edits": list}
}
