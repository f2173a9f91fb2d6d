package bundle

import (
	"bytes"
	"encoding/json"
)

// encode returns a line of JSON.
func encode(value any) []byte {
	var b bytes.Buffer
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // strings, views and entries always encode
	return b.Bytes()
}
