package memory

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"pimux/teams"
	"pimux/teams/format"
	"pimux/teams/internal/disk"
	"pimux/teams/internal/textutil"
)

// What a member's prompt holds at most, in bytes.
const (
	maxCharter   = 8 << 10  // of the charters together
	MaxOfKind    = 5 << 10  // of each kind of note; the newest are kept
	maxKnowledge = 16 << 10 // of knowledge.md
)

const (
	charterFile    = "charter.md"
	typedNotesFile = "notes.jsonl"
)

// NoteKinds are the kinds of notes that reach every member.
func NoteKinds() []string { return []string{"decision", "interface", "risk", "handoff"} }

// A Note is a line of notes.jsonl, in the form of pi-messenger's memory.jsonl.
type Note struct {
	Time   string `json:"ts"`
	Author string `json:"agent"`
	Kind   string `json:"type"`
	Text   string `json:"message"`
}

func (n Note) String() string {
	date, _, _ := strings.Cut(n.Time, "T")
	return fmt.Sprintf("- %s, %s: %s", date, n.Author, strings.ReplaceAll(n.Text, "\n", "\n  "))
}

// shared lists a file of pi-messenger's, of the whole project's and of the team's.
func (m Memory) shared(messenger, ours string) []string {
	return textutil.Unique([]string{path.Join(disk.MessengerDir, "team", messenger), path.Join(disk.TeamsDir, ours), path.Join(m.dir, ours)})
}

// Notes returns the typed notes of the team, the project and pi-messenger, oldest first. With an
// error it still returns those that can be read.
func (m Memory) Notes() ([]Note, error) {
	notes := []Note{}
	var problems []error
	for _, file := range m.shared("memory.jsonl", typedNotesFile) {
		text, err := format.ReadInside(m.root, file)
		problems = append(problems, err)
		reported := false
		for i, line := range strings.Split(text, "\n") {
			var n Note
			err := json.Unmarshal([]byte(line), &n)
			n.Kind = strings.ToLower(n.Kind)
			if err == nil && n.Text != "" && slices.Contains(NoteKinds(), n.Kind) {
				notes = append(notes, n)
			} else if strings.TrimSpace(line) != "" && !reported {
				reported = true
				problems = append(problems, textutil.ErrorAt(file, i+1, `this is not a note such as {"type": "decision", "message": "..."}`))
			}
		}
	}
	slices.SortStableFunc(notes, func(a, b Note) int { return cmp.Compare(a.Time, b.Time) })
	return notes, errors.Join(problems...)
}

// Charter returns the charters that bind the team, with the team's own last, within maxCharter.
func (m Memory) Charter() (string, error) {
	var files, texts []string
	var problems []error
	for _, file := range m.shared(charterFile, charterFile) {
		text, err := format.ReadInside(m.root, file)
		problems = append(problems, err)
		if text != "" {
			files = append(files, file)
			texts = append(texts, text)
		}
	}
	if len(textutil.Paragraphs(texts...)) > maxCharter {
		for i := range texts {
			texts[i] = textutil.Clip(texts[i], maxCharter/len(texts)-2, files[i])
		}
	}
	return textutil.Paragraphs(texts...), errors.Join(problems...)
}

// SetCharter replaces the charter, whose old text is kept as a backup, or with add appends to it.
func (m Memory) SetCharter(text string, add bool, now time.Time) (teams.Change, error) {
	file := path.Join(m.dir, charterFile)
	change := teams.Change{Done: "Updated", Path: file}
	old, err := format.ReadInside(m.root, file)
	text = strings.TrimSpace(text)
	if err == nil && text == "" {
		err = errors.New("the text of the charter is empty")
	}
	if err != nil {
		return change, err
	}
	if add {
		text = textutil.Paragraphs(old, text)
	}
	if len(text) > maxCharter {
		return change, fmt.Errorf("a charter has at most %d bytes, and this one would have %d", maxCharter, len(text))
	}
	if !add && old != "" {
		if change.Backup, err = disk.BackUp(m.root, file, now); err != nil {
			return change, err
		}
	}
	return change, disk.Write(m.root, file, text+"\n")
}

// Briefing words what is in the system prompt of every member of a team: the charter and pi-crew's
// knowledge.md, each within its size. With an error it still holds what can be read.
func Briefing(root, team string) (string, error) {
	var parts []string
	section := func(title, text string) {
		if text != "" {
			parts = append(parts, "## "+title+"\n\n"+text)
		}
	}
	m := Of(root, team)
	charter, charterErr := m.Charter()
	section("The team's charter", charter)
	file := path.Join(disk.CrewDir(root), "knowledge.md")
	knowledge, err := format.ReadInside(root, file)
	section("Project knowledge, for reference", textutil.Clip(knowledge, maxKnowledge, file))
	return textutil.Paragraphs(parts...), errors.Join(charterErr, err)
}

// DescribeNotes words notes under their kinds. Of each kind it keeps the newest limit bytes.
func DescribeNotes(notes []Note, limit int) string {
	var parts []string
	for _, kind := range NoteKinds() {
		var lines []string
		size := 0
		for _, n := range slices.Backward(notes) {
			if n.Kind != kind {
				continue
			}
			line := textutil.Clip(n.String(), limit, "`pimux note`")
			size += len(line)
			if size > limit {
				lines = append(lines, "(Older ones are left out; `pimux note` shows them.)")
				break
			}
			lines = append(lines, line)
		}
		slices.Reverse(lines)
		if lines != nil {
			parts = append(parts, fmt.Sprintf("### %s%ss\n\n%s", strings.ToUpper(kind[:1]), kind[1:], strings.Join(lines, "\n")))
		}
	}
	return textutil.Paragraphs(parts...)
}
