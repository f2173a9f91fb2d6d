package rig

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"
)

// Write writes a file, making its folders. A relative name is in the project.
func (p *Project) Write(name, content string) {
	p.t.Helper()
	p.must(p.WriteFile(name, content))
}

// Read returns a file's text, or "" when it does not exist, so that a test can wait for it.
func (p *Project) Read(name string) string {
	p.t.Helper()
	data, err := os.ReadFile(p.Path(name))
	if !errors.Is(err, fs.ErrNotExist) {
		p.must(err)
	}
	return string(data)
}

// Team defines a team whose members have no settings.
func (p *Project) Team(team string, members ...string) {
	p.t.Helper()
	p.Write(filepath.Join(".pi", "teams", team, "team.json"), "{}\n")
	for _, member := range members {
		p.Member(team, member)
	}
}

// Member defines a member of a team, with lines of front matter. Its role prompt is "The role of <name>.".
func (p *Project) Member(team, name string, frontMatter ...string) {
	p.t.Helper()
	head := strings.Join(append([]string{"name: " + name}, frontMatter...), "\n")
	p.Write(filepath.Join(".pi", "teams", team, "members", name+".md"), "---\n"+head+"\n---\nThe role of "+name+".\n")
}

// SessionFile returns the path of a file in a team session's folder.
func (p *Project) SessionFile(id, name string) string {
	return filepath.Join(p.Dir, ".pi", "teams", "session", id, name)
}

// Records are the JSON lines of a file.
type Records []gjson.Result

// Records reads a file of JSON lines, leaving out any that is torn.
func (p *Project) Records(name string) (records Records) {
	p.t.Helper()
	for line := range strings.Lines(p.Read(name)) {
		if gjson.Valid(line) {
			records = append(records, gjson.Parse(line))
		}
	}
	return records
}

// Transcript reads a member's conversation.
func (p *Project) Transcript(id, member string) Records {
	p.t.Helper()
	return p.Records(p.SessionFile(id, member+".jsonl"))
}

// Journal reads a session's journal.
func (p *Project) Journal(id string) Records {
	p.t.Helper()
	return p.Records(p.SessionFile(id, "journal.ndjson"))
}

// Where keeps the records that have the value at a gjson path.
func (rs Records) Where(path, value string) (kept Records) {
	for _, r := range rs {
		if r.Get(path).String() == value {
			kept = append(kept, r)
		}
	}
	return kept
}

// Count returns how many records hold text in one of their strings.
func (rs Records) Count(text string) (n int) {
	for _, r := range rs {
		if holds(r, text) {
			n++
		}
	}
	return n
}

func holds(value gjson.Result, text string) (found bool) {
	if value.Type != gjson.JSON {
		return strings.Contains(value.Str, text)
	}
	value.ForEach(func(_, inner gjson.Result) bool {
		found = holds(inner, text)
		return !found
	})
	return found
}
