// Package toolargs reads the arguments of a tool call as models write them, and gives them the types of the tool's schema.
package toolargs

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
)

// An Object is a JSON object whose numbers are json.Number, so that none loses digits.
type Object = map[string]any

// DurationFormat marks a string that is a length of time, of which zero is as empty as it is of a number.
const DurationFormat = "duration"

// Repair returns the arguments as the schema has them, or an error that says what is valid.
//
// A value of the wrong type is converted if its meaning is plain: "true", "3", a list or an object in a string, or
// one item for a list. Keys and choices match in any letter case, with or without "_" and "-". An optional
// argument that is empty ("", 0, [], {} or null) is left out, so it stands for the default and lifts no limit.
func Repair(schema *jsonschema.Schema, args Object) (Object, error) {
	return repairObject(schema, args, "")
}

// ParseObject reads a JSON object, which may be inside a string. An empty value gives an empty object.
func ParseObject(value any) (Object, bool) {
	value = unquote(value)
	if isEmpty(value) {
		return Object{}, true
	}
	object, ok := value.(Object)
	return object, ok
}

// Fold makes depends_on, depends-on and dependsOn one word.
func Fold(word string) string {
	return strings.ToLower(strings.Map(func(r rune) rune {
		if strings.ContainsRune("_-. ", r) {
			return -1
		}
		return r
	}, word))
}

// Keys lists the keys of an object's schema, with "?" after the optional ones.
func Keys(schema *jsonschema.Schema) []string {
	keys := slices.Clone(schema.PropertyOrder)
	for i, key := range keys {
		if !slices.Contains(schema.Required, key) {
			keys[i] += "?"
		}
	}
	return keys
}

func repairObject(schema *jsonschema.Schema, object Object, path string) (Object, error) {
	repaired := Object{}
	for _, given := range slices.Sorted(maps.Keys(object)) {
		value := object[given]
		i := slices.IndexFunc(schema.PropertyOrder, func(key string) bool { return Fold(key) == Fold(given) })
		if i < 0 && saysNothing(value) {
			continue
		}
		if i < 0 {
			return nil, fmt.Errorf("unknown key %s; %s", quote(path+given), describeKeys(schema))
		}
		key := schema.PropertyOrder[i]
		property := schema.Properties[key]
		optional := !slices.Contains(schema.Required, key)
		if value == nil || optional && isAbsent(property, value) {
			continue
		}
		value, err := repair(property, value, path+key)
		if err != nil {
			return nil, err
		}
		if optional && isEmpty(value) {
			continue
		}
		switch earlier := repaired[key]; {
		case isEmpty(earlier):
			repaired[key] = value
		case !isEmpty(value) && spell(earlier) != spell(value):
			return nil, fmt.Errorf("%s%s is given twice", path, key)
		}
	}
	for _, key := range schema.Required {
		if repaired[key] == nil {
			return nil, fmt.Errorf("%s%s is missing; %s", path, key, describeKeys(schema))
		}
	}
	return repaired, nil
}

func describeKeys(schema *jsonschema.Schema) string {
	if len(schema.PropertyOrder) == 0 {
		return "there are no keys to give"
	}
	return "the keys are " + strings.Join(Keys(schema), ", ")
}

func repair(schema *jsonschema.Schema, value any, path string) (any, error) {
	switch schema.Type {
	case "object":
		object, ok := unquote(value).(Object)
		if !ok {
			return nil, fmt.Errorf("%s is %s, but must be an object; %s", path, quote(value), describeKeys(schema))
		}
		return repairObject(schema, object, path+".")
	case "array":
		return repairList(schema.Items, value, path)
	case "boolean":
		switch Fold(spell(value)) {
		case "true", "yes", "1":
			return true, nil
		case "false", "no":
			return false, nil
		}
		return nil, fmt.Errorf("%s is %s; use true or false", path, quote(value))
	case "integer", "number":
		number, ok := unquote(value).(json.Number)
		if !ok {
			return nil, fmt.Errorf("%s is %s, but must be a number", path, quote(value))
		}
		return number, nil
	case "string":
		return repairText(schema.Enum, value, path)
	}
	return value, nil
}

func repairList(item *jsonschema.Schema, value any, path string) ([]any, error) {
	repaired := []any{}
	for i, value := range itemsOf(value, item) {
		value, err := repair(item, value, fmt.Sprintf("%s[%d]", path, i))
		if err != nil {
			return nil, err
		}
		repaired = append(repaired, value)
	}
	return repaired, nil
}

// itemsOf returns the items of a list that are not blank. The list may be in a string, or be its only item.
func itemsOf(value any, item *jsonschema.Schema) (items []any) {
	list, ok := unquote(value).([]any)
	// The glob "[0]" is a JSON list too, but of no text.
	if _, quoted := value.(string); !ok || quoted && item.Type == "string" && len(list) == 1 && !isText(list[0]) {
		if value == nil || strings.TrimSpace(spell(value)) == "" {
			return nil
		}
		return []any{value}
	}
	for _, inner := range list {
		items = append(items, itemsOf(inner, item)...)
	}
	return items
}

func isText(value any) bool {
	_, ok := value.(string)
	return ok
}

func repairText(choices []any, value any, path string) (string, error) {
	text := spell(value)
	if len(choices) == 0 {
		return text, nil
	}
	var words []string
	for _, choice := range choices {
		if Fold(spell(choice)) == Fold(text) {
			return spell(choice), nil
		}
		words = append(words, spell(choice))
	}
	return "", fmt.Errorf("%s is %s; use one of %s", path, quote(value), strings.Join(words, ", "))
}

// isAbsent reports whether the value of an optional argument stands for none.
func isAbsent(schema *jsonschema.Schema, value any) bool {
	text, isText := value.(string)
	switch {
	case !isText || schema.Type != "string" || len(schema.Enum) > 0:
		return isEmpty(unquote(value))
	case schema.Format == DurationFormat:
		return isEmpty(unquote(strings.TrimRight(text, "dhms")))
	}
	return isEmpty(text) || text == "null"
}

// saysNothing reports whether a key that does not belong can be passed over. Some models fill in every key that a tool declares.
func saysNothing(value any) bool {
	value = unquote(value)
	return isEmpty(value) || value == false
}

func isEmpty(value any) bool {
	switch v := value.(type) {
	case string:
		return strings.TrimSpace(v) == ""
	case json.Number:
		number, err := v.Float64()
		return err == nil && number == 0
	case []any:
		return len(v) == 0
	case Object:
		return len(v) == 0
	}
	return value == nil
}

// unquote returns the JSON value that a string holds. Anything else stays as it is.
func unquote(value any) any {
	text, ok := value.(string)
	if !ok {
		return value
	}
	if strings.HasPrefix(text, "['") && !strings.ContainsAny(text, `"\`) { // as Python prints a list
		text = strings.ReplaceAll(text, "'", `"`)
	}
	if !json.Valid([]byte(text)) {
		return value
	}
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	var inner any
	if err := decoder.Decode(&inner); err != nil {
		return value
	}
	return inner
}

// spell returns a string as it is, and any other value as JSON.
func spell(value any) string {
	if text, ok := value.(string); ok {
		return text
	}
	var b strings.Builder
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // it was decoded from JSON
	return strings.TrimSpace(b.String())
}

func quote(value any) string { return strconv.Quote(fmt.Sprintf("%.80s", spell(value))) }
