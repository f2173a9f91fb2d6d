package transcript

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"time"
	"uuid"

	"github.com/tidwall/gjson"
)

// noUsage stands for what an entry has cost, which the conversation that it comes from has paid.
const noUsage = `{"input":0,"output":0,"cacheRead":0,"cacheWrite":0,"totalTokens":0,"cost":{"input":0,"output":0,"cacheRead":0,"cacheWrite":0,"total":0}}`

// A Fork is a new conversation that begins with a copy of another.
type Fork struct {
	// Until is the time of the last entry that is copied.
	Until time.Time
	// Dir is the folder that the new conversation belongs to.
	Dir string
	// Note follows the copy, and tells the model whose conversation that was.
	Note string
}

// Write copies a transcript. It leaves out a last reply whose tools have not all answered, such as
// the call that asked for the fork, since Pi would tell the model that they had failed.
func (f Fork) Write(out io.Writer, in io.Reader) error {
	w, lines := bufio.NewWriter(out), bufio.NewReader(in)
	var held bytes.Buffer
	var unanswered int
	var leaf, last string
	for {
		line, err := lines.ReadBytes('\n')
		if errors.Is(err, io.EOF) { // a line without its end is still being written
			break
		}
		if err != nil {
			return err
		}
		entry := gjson.ParseBytes(line)
		if !gjson.ValidBytes(line) || entry.Get("timestamp").Time().After(f.Until) {
			continue
		}
		switch entry.Get("message.role").Str {
		case "toolResult":
			unanswered--
		case "assistant", "user":
			_, _ = held.WriteTo(w) // Flush gives the error
			leaf, unanswered = last, len(entry.Get(`message.content.#(type=="toolCall")#`).Array())
		}
		if entry.Get("type").Str == "session" {
			held.Write(jsonLine(map[string]any{"type": "session", "version": entry.Get("version").Value(), "id": uuid.New().String(), "timestamp": f.Until, "cwd": f.Dir}))
		} else {
			held.Write(withoutUsage(line))
			last = entry.Get("id").Str
		}
		if unanswered <= 0 {
			_, _ = held.WriteTo(w)
			leaf = last
		}
	}
	if leaf == "" {
		return errors.New("it has no message yet")
	}
	_, _ = w.Write(jsonLine(map[string]any{
		"type": "custom_message", "id": uuid.New().String(), "parentId": leaf, "timestamp": f.Until, "customType": "pimux", "content": f.Note, "display": true,
	}))
	return w.Flush()
}

func withoutUsage(line []byte) []byte {
	for _, path := range []string{"usage", "message.usage"} {
		if usage := gjson.GetBytes(line, path); usage.IsObject() {
			line = bytes.Join([][]byte{line[:usage.Index], line[usage.Index+len(usage.Raw):]}, []byte(noUsage))
		}
	}
	return line
}

func jsonLine(entry map[string]any) []byte {
	line, _ := json.Marshal(entry) // its values are plain
	return append(line, '\n')
}
