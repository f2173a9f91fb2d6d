package format

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"pimux/teams/internal/textutil"
)

// DecodeJSON decodes one JSON value, with errors that give the line. If strict, an unknown key is
// an error: a misspelt "depends_on" would otherwise let a task start too early.
func DecodeJSON(name string, data []byte, into any, strict bool) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	if strict {
		decoder.DisallowUnknownFields()
	}
	at := func(offset int64, format string, args ...any) error {
		line := 1 + bytes.Count(data[:min(int(offset), len(data))], []byte("\n"))
		return fmt.Errorf("%s:%d: %s", name, line, fmt.Sprintf(format, args...))
	}
	err := decoder.Decode(into)
	if e, ok := errors.AsType[*json.SyntaxError](err); ok {
		return at(e.Offset-1, "not valid JSON: %v", e)
	}
	if e, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return at(e.Offset, "%s", textutil.TypeMismatch(e))
	}
	switch {
	case errors.Is(err, io.EOF):
		return fmt.Errorf("%s is empty; it must hold a JSON object", name)
	case errors.Is(err, io.ErrUnexpectedEOF):
		return at(int64(len(data)), "not valid JSON: it ends too early")
	case err != nil:
		if key, ok := strings.CutPrefix(err.Error(), "json: unknown field "); ok {
			return at(int64(max(0, bytes.Index(data, []byte(key)))), "unknown key %s", key)
		}
		return fmt.Errorf("%s: %w", name, err)
	case len(bytes.TrimSpace(data[decoder.InputOffset():])) > 0:
		return at(decoder.InputOffset(), "more text follows the JSON value")
	}
	return nil
}

// DecodeRequest is a strict DecodeJSON for a file that a person wrote, which also refuses a repeated key.
func DecodeRequest(name string, data []byte, into any) error {
	if err := DecodeJSON(name, data, into, true); err != nil {
		return err
	}
	if key := repeatedKey(gjson.ParseBytes(data)); key.Exists() {
		return textutil.ErrorAt(name, 1+bytes.Count(data[:key.Index], []byte("\n")), "the key %q is given twice", key.Str)
	}
	return nil
}

// repeatedKey finds a key that an object has twice, in any letter case. The decoder would keep the last.
func repeatedKey(value gjson.Result) (found gjson.Result) {
	if value.Type != gjson.JSON {
		return found
	}
	seen := map[string]bool{}
	value.ForEach(func(key, inner gjson.Result) bool {
		name := strings.ToLower(key.Str)
		found = key
		if !value.IsObject() || !seen[name] {
			seen[name] = true
			found = repeatedKey(inner)
		}
		return !found.Exists()
	})
	return found
}

// lineOf finds the first line of a JSON text that has a string, or 1.
func lineOf(text, value string) int {
	return 1 + strings.Count(text[:max(0, strings.Index(text, textutil.QuoteJSON(value)))], "\n")
}

// UnusedKeys warns of the keys of a JSON object that are not among known.
func UnusedKeys(file, text string, known ...string) []string {
	var warnings []string
	lineAt := textutil.LineFinder(text)
	for key := range gjson.Parse(text).ForEach {
		if key.Type == gjson.String && !slices.Contains(known, strings.ToLower(key.Str)) {
			warnings = append(warnings, textutil.ErrorAt(file, lineAt(key.Index), "%s has no effect in pimux", key.Str).Error())
		}
	}
	return warnings
}
