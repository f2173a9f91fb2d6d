package grammar_test

import (
	"strings"
	"testing"

	"pimux/cmd/internal/grammar"
)

func wantRefusal(t *testing.T, schema, args, words string) {
	t.Helper()
	err := grammar.Check(schema, args)
	if (err == nil) != (words == "") || err != nil && !strings.Contains(err.Error(), words) {
		t.Errorf("%s under %s: got %v, want %q", args, schema, err, words)
	}
}

func TestOnlyDeclaredArgumentsCanBeSent(t *testing.T) {
	const open = `{"type":"object","properties":{"a":{"type":"string"}},"required":["a"],"additionalProperties":true}`
	wantRefusal(t, open, `{"a":"x"}`, "")
	wantRefusal(t, open, `{"a":"x","b":1}`, "b is not among the tool's properties")
	wantRefusal(t, open, `{}`, "a cannot be left out")
	wantRefusal(t, `{"anyOf":[`+open+`]}`, `{"a":"x"}`, "a is not among the tool's properties")
	wantRefusal(t, open, `{"a":`, "must be JSON")
}

func TestValues(t *testing.T) {
	for _, c := range []struct{ schema, value, words string }{
		{`{"type":"string"}`, `"3"`, ""},
		{`{"type":"string"}`, `["a"]`, "only of type string"},
		{`{"type":"string"}`, `null`, "only of type string"},
		{`{"type":["null","string"]}`, `null`, ""},
		{`{"type":"string","maxLength":1}`, `"é"`, ""},
		{`{"type":"string","maxLength":1}`, `"ab"`, "maxLength"},
		{`{"type":"boolean"}`, `"true"`, "only of type boolean"},
		{`{"type":"integer"}`, `2.5`, "only of type integer"},
		{`{"type":"integer","minimum":1}`, `0`, "minimum"},
		{`{"type":"number","minimum":1}`, `0.5`, ""},
		{`{"type":"text"}`, `"a"`, "only of type text"},
		{`{"type":"string","enum":["a","b"]}`, `"b"`, ""},
		{`{"type":"string","enum":["a","b"]}`, `"c"`, "only one of"},
		{`{"const":1}`, `2`, "only one of"},
		{`{"anyOf":[{"type":"string"},{"type":"number"}]}`, `1`, ""},
		{`{"oneOf":[{"type":"string"},{"type":"number"}]}`, `true`, "only of type number"},
		{`{"properties":{"a":{"type":"number"}},"anyOf":[{"properties":{}}]}`, `{"a":1}`, "x.a is not among"},
		{`{"type":"array"}`, `[1,"a"]`, ""},
		{`{"type":"array","items":{"type":"string"}}`, `["a",1]`, "x.1 cannot be 1"},
		{`{"items":{"type":"string"},"minItems":1}`, `[]`, "minItems"},
		{`{"type":"object"}`, `{"a":1}`, ""},
		{`{"type":"object","properties":{}}`, `{"a":1}`, "x.a is not among"},
		{`{"type":"object","properties":{},"additionalProperties":true}`, `{"a":1}`, ""},
		{`{"type":"object","additionalProperties":{"type":"string"}}`, `{"a":1}`, "x.a cannot be 1"},
		{`{"type":"object","properties":{},"required":["a"]}`, `{}`, ""},
		{`{"description":"anything"}`, `1`, ""},
		{`{}`, `1`, "only of type object"},
		{`true`, `1`, "no object"},
		{`{"$ref":"#/$defs/a"}`, `1`, "not known here"},
	} {
		wantRefusal(t, `{"type":"object","properties":{"x":`+c.schema+`}}`, `{"x":`+c.value+`}`, c.words)
	}
}
