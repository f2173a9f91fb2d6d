package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pimux/cmd/internal/rig"
)

// The session in testdata/format-1 was saved by the first release, with Pi's system prompt left out.
// Every later version must open it, so its files never change.
func TestASessionOfFormat1OpensAndGoesOn(t *testing.T) {
	t.Parallel()
	const id = "3341f58d"
	p := rig.New(t)
	for _, name := range []string{"state.json", "journal.ndjson", "writer.jsonl", "checker.jsonl"} {
		saved, err := os.ReadFile(filepath.Join("testdata", "format-1", id, name))
		if err != nil {
			t.Fatal(err)
		}
		p.Write(p.SessionFile(id, name), strings.ReplaceAll(string(saved), `"/project"`, p.JSON(p.Dir)))
		if err := os.Chmod(p.SessionFile(id, name), 0o600); err != nil {
			t.Fatal(err)
		}
	}

	listed := p.Run("sessions", "--json").OK().Get("0")
	wantEqual(t, "the status", listed.Get("status").Str, "interrupted")
	wantEqual(t, "the tokens", listed.Get("usage.tokens").Int(), 2200)
	wantWords(t, "the result", p.Run("result", id).Exits(1).Stdout, "The shared goal.", "The note is written.", "It is in note.txt.")
	wantWords(t, "the conversation", p.Run("show", id, "writer").OK().Stdout, "Keep it short.", "note.txt")
	wantWords(t, "the feed", p.Run("feed", id).OK().Stdout, "edit: note.txt", "(queued): Check the spelling too.")

	p.Run("resume", id).Exits(1, "pimux trust")
	p.Run("trust", "--yes").Exits(0, id)
	p.Run("resume", id).OK()
	p.Wait(id).OK()
	wantRequests(t, p, "writer", 0)
	wantOnce(t, p.Transcript(id, "checker"), "The task of checker.", "Check the spelling too.")
}
