package transcript

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"pimux/panes/vt"
)

func field(v gjson.Result, path string) string { return clean(v.Get(path).String()) }

func clean(text string) string { return strings.TrimRight(vt.Plain(text), " \t\n") }

func modelName(v gjson.Result, key string) string { return field(v, "provider") + "/" + field(v, key) }

// parts goes through a list without holding all of it. Any other value is its only part.
func parts(v gjson.Result) iter.Seq2[gjson.Result, gjson.Result] {
	if v.IsObject() {
		return func(yield func(_, part gjson.Result) bool) { yield(gjson.Result{}, v) }
	}
	return v.ForEach
}

// content is a message's content, which is a string or a list of texts and images.
func content(m gjson.Result) string {
	var all strings.Builder
	for _, part := range parts(m.Get("content")) {
		if text := partText(part); text != "" {
			addLine(&all, text)
		}
	}
	return all.String()
}

func addLine(to *strings.Builder, line string) {
	if to.Len() > 0 {
		to.WriteByte('\n')
	}
	to.WriteString(line)
}

func partText(part gjson.Result) string {
	switch {
	case part.Type == gjson.String:
		return clean(part.Str)
	case part.Get("type").Str == "image":
		return fmt.Sprintf("[image %s, %d KB]", field(part, "mimeType"), (len(part.Get("data").Raw)*3/4+1023)>>10)
	}
	return field(part, "text")
}

func fieldsExcept(object gjson.Result, except ...string) string {
	var all strings.Builder
	for name, value := range object.ForEach {
		if !slices.Contains(except, name.Str) {
			addLine(&all, vt.Plain(name.Str)+": "+readable(value))
		}
	}
	return all.String()
}

// readable is a value with the strings in it unescaped. What nests deeply stays JSON.
func readable(value gjson.Result) string {
	const deepest = 8
	var out strings.Builder
	var walk func(v gjson.Result, depth int)
	walk = func(v gjson.Result, depth int) {
		if v.Type != gjson.JSON || depth == deepest {
			out.WriteString(v.String())
			return
		}
		out.WriteString(v.Raw[:1])
		comma := ""
		for name, child := range v.ForEach {
			out.WriteString(comma)
			if v.IsObject() {
				out.WriteString(name.Str + ": ")
			}
			walk(child, depth+1)
			comma = ", "
		}
		out.WriteString(v.Raw[len(v.Raw)-1:])
	}
	walk(value, 0)
	return vt.Plain(out.String())
}
