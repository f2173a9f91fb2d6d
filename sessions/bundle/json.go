package bundle

import (
	"bytes"
	"encoding/json"
	"strings"
)

// rewriteStrings passes each JSON string in text through change, decoded, with the key that it is the
// value of. A string that does not change keeps its bytes.
func rewriteStrings(text string, change func(key, value string) string) string {
	var out strings.Builder
	previous := ""
	for {
		start := strings.IndexByte(text, '"')
		end := start + 1
		for ; start >= 0 && end < len(text) && text[end] != '"'; end++ {
			if text[end] == '\\' {
				end++
			}
		}
		if start < 0 || end >= len(text) {
			return out.String() + text
		}
		literal, key, value := text[start:end+1], "", ""
		if strings.TrimSpace(text[:start]) == ":" {
			key = previous
		}
		if json.Unmarshal([]byte(literal), &value) == nil {
			if changed := change(key, value); changed != value {
				literal = string(bytes.TrimSpace(encode(changed)))
			}
		}
		out.WriteString(text[:start] + literal)
		previous, text = value, text[end+1:]
	}
}

// encode returns a line of JSON.
func encode(value any) []byte {
	var b bytes.Buffer
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // strings, views and entries always encode
	return b.Bytes()
}
