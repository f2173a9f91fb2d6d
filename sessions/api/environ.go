package api

import (
	"encoding/base64"
	"encoding/json"
	"slices"
	"strings"
	"unicode/utf8"
)

// An Environ is a process's environment. JSON holds only UTF-8, so any other entry travels as "="
// and its Base64.
type Environ []string

// MarshalJSON writes a list of strings.
func (e Environ) MarshalJSON() ([]byte, error) {
	entries := slices.Clone([]string(e))
	for i, entry := range entries {
		if !utf8.ValidString(entry) || strings.HasPrefix(entry, "=") {
			entries[i] = "=" + base64.StdEncoding.EncodeToString([]byte(entry))
		}
	}
	return json.Marshal(entries)
}

// UnmarshalJSON reads what MarshalJSON writes.
func (e *Environ) UnmarshalJSON(data []byte) error {
	err := json.Unmarshal(data, (*[]string)(e))
	for i, entry := range *e {
		if encoded, ok := strings.CutPrefix(entry, "="); ok {
			if raw, err := base64.StdEncoding.DecodeString(encoded); err == nil {
				(*e)[i] = string(raw)
			}
		}
	}
	return err
}
