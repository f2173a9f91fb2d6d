package textutil

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
)

// ErrorAt is an error that starts with its file and line.
func ErrorAt(file string, line int, format string, args ...any) error {
	return fmt.Errorf("%s:%d: %s", file, line, fmt.Sprintf(format, args...))
}

// TypeMismatch words a JSON value of the wrong type for people who do not know Go's types.
func TypeMismatch(e *json.UnmarshalTypeError) string {
	field := "the content"
	if e.Field != "" {
		field = fmt.Sprintf("%q", e.Field[strings.LastIndex(e.Field, ".")+1:])
	}
	return fmt.Sprintf("%s must be %s, not a JSON %s", field, kindName(e.Type), e.Value)
}

func kindName(t reflect.Type) string {
	switch t.Kind() {
	case reflect.Slice:
		return "a list"
	case reflect.Struct, reflect.Map:
		return "an object"
	case reflect.Bool:
		return "true or false"
	case reflect.String:
		return "a string"
	case reflect.Int, reflect.Int64:
		return "a whole number with no point"
	default:
		return "a number"
	}
}

// QuoteJSON writes text as a JSON string.
func QuoteJSON(text string) string {
	quoted, _ := json.Marshal(text) // strings always encode
	return string(quoted)
}

// LineFinder returns a function that gives the line of an offset in text.
func LineFinder(text string) func(offset int) int {
	var ends []int
	end := 0
	for line := range strings.Lines(text) {
		end += len(line)
		ends = append(ends, end)
	}
	return func(offset int) int {
		before, _ := slices.BinarySearch(ends, offset+1)
		return before + 1
	}
}
