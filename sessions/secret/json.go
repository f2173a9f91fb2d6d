package secret

import (
	"bytes"
	"encoding/json/jsontext"
)

// rewriteStrings passes each string of valid JSON through change, decoded, with the name of the field
// that it is the value of. A string that does not change keeps its bytes.
func rewriteStrings(data []byte, change func(field, value string) string) []byte {
	out := make([]byte, 0, len(data))
	previous := ""
	for {
		start := bytes.IndexByte(data, '"')
		if start < 0 {
			return append(out, data...)
		}
		end := start + 1
		for ; data[end] != '"'; end++ {
			if data[end] == '\\' {
				end++
			}
		}
		field := ""
		if string(bytes.TrimSpace(data[:start])) == ":" {
			field = previous
		}
		// Both errors are about invalid UTF-8, which is replaced.
		value, _ := jsontext.AppendUnquote(nil, data[start:end+1])
		previous = string(value)
		if changed := change(field, previous); changed != previous {
			out, _ = jsontext.AppendQuote(append(out, data[:start]...), changed)
		} else {
			out = append(out, data[:end+1]...)
		}
		data = data[end+1:]
	}
}
