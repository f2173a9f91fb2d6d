package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"pimux/cmd/internal/scripted"
)

// The first and the last thing said in every generated transcript.
const (
	firstWords = "Begin with the zebra crossing"
	lastWords  = "That is the last of the work"
)

// corpus generates transcripts whose files, outputs and replies are lines of Go's own net/http.
type corpus struct {
	r      *run
	lines  []string
	random *rand.Rand
}

func newCorpus(r *run) *corpus {
	root, err := exec.Command("go", "env", "GOROOT").Output()
	r.must(err)
	files, err := filepath.Glob(filepath.Join(strings.TrimSpace(string(root)), "src", "net", "http", "*.go"))
	r.must(err)
	c := &corpus{r: r, random: rand.New(rand.NewPCG(1, 1))}
	for _, file := range files {
		data, err := os.ReadFile(file)
		r.must(err)
		c.lines = append(c.lines, strings.Split(string(data), "\n")...)
	}
	return c
}

func (c *corpus) text(lines int) string {
	from := c.random.IntN(len(c.lines) - lines)
	return strings.Join(c.lines[from:from+lines], "\n")
}

// prose returns one line of about size bytes that starts with a word.
func (c *corpus) prose(size int) string {
	var b strings.Builder
	for b.WriteString("See"); b.Len() < size; {
		b.WriteString(" " + strings.TrimSpace(c.text(1)))
	}
	return strings.ToValidUTF8(b.String()[:size], "")
}

// write makes a session file of about size bytes, out of rounds of a prompt, five reads, a command and a reply.
func (c *corpus) write(path, cwd string, size int) {
	type object = map[string]any
	c.r.must(os.MkdirAll(filepath.Dir(path), 0o700))
	file, err := os.Create(path)
	c.r.must(err)
	defer file.Close()
	w, count := bufio.NewWriter(file), 0
	written, _ := fmt.Fprintf(w, `{"type":"session","version":3,"id":"bench","timestamp":"2025-01-01T00:00:00.000Z","cwd":%q}`+"\n", cwd)
	var message strings.Builder
	encoder := json.NewEncoder(&message)
	encoder.SetEscapeHTML(false) // as Pi writes it
	add := func(m object) {
		parent := "null"
		count++
		if count > 1 {
			parent = fmt.Sprintf(`"%08x"`, count-1)
		}
		message.Reset()
		m["timestamp"] = 1735689600000
		c.r.must(encoder.Encode(m))
		n, _ := fmt.Fprintf(w, `{"type":"message","id":"%08x","parentId":%s,"timestamp":"2025-01-01T00:00:00.000Z","message":%s}`+"\n",
			count, parent, strings.TrimSpace(message.String()))
		written += n
	}
	reply := func(stop string, part object) {
		cost := object{"input": 0, "output": 0, "cacheRead": 0, "cacheWrite": 0, "total": 0.001}
		add(object{
			"role": "assistant", "api": "openai-completions", "provider": "scripted", "model": scripted.DefaultID, "stopReason": stop,
			"content": []object{part},
			"usage":   object{"input": 900, "output": 100, "cacheRead": 0, "cacheWrite": 0, "totalTokens": 1000, "cost": cost},
		})
	}
	call := func(tool string, args object, output string) {
		id := fmt.Sprint("call", count)
		reply("toolUse", object{"type": "toolCall", "id": id, "name": tool, "arguments": args})
		add(object{"role": "toolResult", "toolCallId": id, "toolName": tool, "isError": false, "content": []object{{"type": "text", "text": output}}})
	}
	add(object{"role": "user", "content": firstWords})
	for written < size {
		add(object{"role": "user", "content": fmt.Sprintf("Look at part %d.", count)})
		for range 5 {
			call("read", object{"path": fmt.Sprintf("part%d.go", count)}, c.text(20+c.random.IntN(400)))
		}
		call("bash", object{"command": "go test ./..."}, "\x1b[32mok\x1b[0m\n"+c.text(20))
		reply("stop", object{"type": "text", "text": fmt.Sprintf("## Part %d\n\nIt **reads** like this:\n\n```go\n%s\n```", count, c.text(15))})
	}
	reply("stop", object{"type": "text", "text": lastWords})
	c.r.must(w.Flush())
}
