// Package grammar tells whether a local model could send a tool call. llama.cpp turns a tool's schema into a grammar and
// samples only what that allows, which is less than JSON Schema does.
//
// The rules are those of its grammars/README.md, common/json-schema-to-grammar.cpp and, for models that write each
// argument in a tag of its own, common/chat-auto-parser-generator.cpp. A call must get through both ways. The order of
// keys is not checked, since a model can write them in the order that the grammar asks for.
package grammar

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"
)

// unchecked are the keywords that change the grammar in ways that this package does not follow.
var unchecked = []string{"$ref", "allOf", "prefixItems", "pattern", "format", "exclusiveMinimum", "exclusiveMaximum"}

// Check returns an error that names each of the arguments that the grammar of a tool's schema keeps a model from sending.
func Check(schemaJSON, argsJSON string) error {
	if !gjson.Valid(schemaJSON) || !gjson.Valid(argsJSON) {
		return errors.New("the schema and the arguments must be JSON")
	}
	schema, args := gjson.Parse(schemaJSON), gjson.Parse(argsJSON)
	// The tagged grammar has a rule for each top-level property, and reads no other keyword there.
	declared := schema.Get("properties").Map()
	var errs []error
	for key := range args.ForEach {
		if !declared[key.Str].Exists() {
			errs = append(errs, fmt.Errorf("%s is not among the tool's properties", key.Str))
		}
	}
	if len(errs) > 0 {
		return errors.Join(errs...)
	}
	return check(schema, args, "")
}

// check takes the keywords in the converter's order: the first that applies decides, and the others are ignored.
func check(schema, value gjson.Result, path string) error {
	keywords := schema.Map()
	has := func(keyword string) bool { return keywords[keyword].Exists() }
	if i := slices.IndexFunc(unchecked, has); i >= 0 {
		return refusal(path, "has %s in its schema, whose grammar is not known here", unchecked[i])
	}
	switch {
	case !schema.IsObject():
		return refusal(path, "has the schema %s, which is no object", schema.Raw)
	case has("oneOf"):
		return anyOf(keywords["oneOf"], func(choice gjson.Result) error { return check(choice, value, path) })
	case has("anyOf"):
		return anyOf(keywords["anyOf"], func(choice gjson.Result) error { return check(choice, value, path) })
	case has("const"):
		return checkChoice([]gjson.Result{keywords["const"]}, value, path)
	case has("enum"):
		return checkChoice(keywords["enum"].Array(), value, path)
	case has("type"):
		return anyOf(keywords["type"], func(kind gjson.Result) error { return checkType(kind.Str, schema, value, path) })
	case has("items"):
		return checkType("array", schema, value, path)
	case has("properties") || has("additionalProperties") || len(keywords) == 0: // {} becomes any object, not any value
		return checkType("object", schema, value, path)
	}
	return nil
}

func anyOf(choices gjson.Result, try func(gjson.Result) error) error {
	var errs []error
	for _, choice := range choices.Array() {
		err := try(choice)
		if err == nil {
			return nil
		}
		errs = append(errs, err)
	}
	return errors.Join(errs...)
}

func checkChoice(choices []gjson.Result, value gjson.Result, path string) error {
	if slices.ContainsFunc(choices, func(choice gjson.Result) bool { return reflect.DeepEqual(choice.Value(), value.Value()) }) {
		return nil
	}
	return refusal(path, "cannot be %s, only one of %v", value.Raw, choices)
}

func checkType(kind string, schema, value gjson.Result, path string) error {
	switch {
	case kind == "object" && value.IsObject():
		return checkObject(schema, value, path)
	case kind == "array" && value.IsArray():
		return checkArray(schema, value, path)
	case kind == "string" && value.Type == gjson.String:
		return checkBounds(schema, "minLength", "maxLength", float64(utf8.RuneCountInString(value.Str)), path)
	case kind == "integer" && value.Type == gjson.Number && value.Num == math.Trunc(value.Num):
		return checkBounds(schema, "minimum", "maximum", value.Num, path)
	case kind == "number" && value.Type == gjson.Number, // its bounds are ignored
		kind == "boolean" && value.IsBool(),
		kind == "null" && value.Type == gjson.Null:
		return nil
	}
	return refusal(path, "cannot be %s, only of type %s", value.Raw, kind)
}

func checkObject(schema, value gjson.Result, path string) error {
	properties, others := schema.Get("properties"), schema.Get("additionalProperties")
	if !properties.Exists() && !others.Exists() {
		return nil
	}
	declared, given := properties.Map(), value.Map()
	var errs []error
	for _, name := range schema.Get("required").Array() {
		if declared[name.Str].Exists() && !given[name.Str].Exists() {
			errs = append(errs, refusal(path+"."+name.Str, "cannot be left out"))
		}
	}
	for key, inner := range value.ForEach {
		at := path + "." + key.Str
		switch {
		case declared[key.Str].Exists():
			errs = append(errs, check(declared[key.Str], inner, at))
		case others.IsObject():
			errs = append(errs, check(others, inner, at))
		case others.Type != gjson.True: // unlike in JSON Schema, it is false unless it is given
			errs = append(errs, refusal(at, "is not among the properties"))
		}
	}
	return errors.Join(errs...)
}

func checkArray(schema, value gjson.Result, path string) error {
	items := schema.Get("items")
	if !items.Exists() {
		return nil
	}
	errs := []error{checkBounds(schema, "minItems", "maxItems", float64(len(value.Array())), path)}
	for i, item := range value.Array() {
		errs = append(errs, check(items, item, fmt.Sprintf("%s.%d", path, i)))
	}
	return errors.Join(errs...)
}

func checkBounds(schema gjson.Result, low, high string, n float64, path string) error {
	if bound := schema.Get(low); bound.Exists() && n < bound.Num {
		return refusal(path, "is below its %s", low)
	}
	if bound := schema.Get(high); bound.Exists() && n > bound.Num {
		return refusal(path, "is above its %s", high)
	}
	return nil
}

func refusal(path, format string, args ...any) error {
	name := strings.TrimPrefix(path, ".")
	if name == "" {
		name = "the call"
	}
	return fmt.Errorf("%s %s", name, fmt.Sprintf(format, args...))
}
