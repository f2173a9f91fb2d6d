package e2e

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/renderer/html"

	"pimux/cmd/internal/rig"
	"pimux/cmd/internal/scripted"
)

func unzip(t *testing.T, path string) map[string]string {
	t.Helper()
	archive, err := zip.OpenReader(path)
	if err != nil {
		t.Fatal(err)
	}
	defer archive.Close()
	files := map[string]string{}
	for _, f := range archive.File {
		data, err := fs.ReadFile(archive, f.Name)
		if err != nil {
			t.Fatal(err)
		}
		files[f.Name] = string(data)
	}
	return files
}

func TestABundleTravelsMaskedAndIsOnlyRead(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	key, markup := "sk-ant-"+strings.Repeat("Zq8", 8), "<script>alert(1)</script>\n```\n<img src=x> [a](b)"
	p.Team("t", "a")
	p.Model.On("a", scripted.Steps(scripted.Bash(`printf '{"k":"x\\n%s"}\n' `+key+`; echo $HOME/wool`), scripted.Finish("used "+key+" "+markup)))
	id := p.Start("t", rig.Assign("a"))
	p.Wait(id).OK()
	p.Write(p.SessionFile(id, "artifacts/notes/plan.md"), "the plan\n-----BEGIN PRIVATE KEY-----\nZq8Zq8\n-----END PRIVATE KEY-----\n")
	if err := os.Symlink(filepath.Join(p.Home, ".gitconfig"), p.SessionFile(id, "artifacts/link")); err != nil {
		t.Fatal(err)
	}

	path := p.Run("export", id[:4], "--json").OK().Get("path").Str
	wantNoWords(t, "what git sees", p.Git("status", "--porcelain", "-uall"), "pimux-")
	files := unzip(t, path)
	wantEqual(t, "the files", len(files), 4)
	for name, text := range files {
		wantNoWords(t, name, text, "Zq8", p.Home)
		for line := range strings.Lines(text) {
			if strings.Contains(name, ".json") && !json.Valid([]byte(line)) {
				t.Errorf("%s has a line that is not JSON: %s", name, line)
			}
		}
	}
	wantWords(t, "the transcript", files["a.jsonl"], "~/wool", "[masked]")
	plain := unzip(t, p.Run("export", id, "--no-mask", "--json").OK().Get("path").Str)
	wantWords(t, "the unmasked transcript", plain["a.jsonl"], key, p.Home)

	p.Run("export", id, "r.html").OK()
	wantWords(t, "the page", p.Read("r.html"), "&lt;script&gt;", "~/wool", "the plan")
	wantNoWords(t, "the page", p.Read("r.html"), "<script", "<img", "Zq8", p.Home)
	p.Run("export", id, "r.md").OK()
	var rendered strings.Builder
	report := []byte(p.Read("r.md"))
	if err := html.New().Render(&rendered, report, parser.New().Parse(report)); err != nil {
		t.Fatal(err)
	}
	wantWords(t, "the rendered Markdown", rendered.String(), "&lt;img src=x&gt; [a](b)", "~/wool")
	wantNoWords(t, "the rendered Markdown", rendered.String(), "raw HTML", "<a ", "Zq8")
	p.Run("export", id, "r.md").Exits(1, "exists")
	p.Run("export", id, "r.md", "--force").OK()
	p.Run("export", id, "no/such/r.md").Exits(2, "cannot write")
	p.Run("export", id, "--format", "pdf").Exits(2, "bundle, html")
	p.Run("export", "nope").Exits(2, "no session")

	q := rig.New(t)
	got := q.Run("import", path, "--json").OK().Session()
	wantTasks(t, got, "completed: a=completed")
	wantEqual(t, "the id of a second import", q.Run("import", path, "--json").OK().Session().ID, got.ID)
	wantWords(t, "the sessions", q.Run("sessions").OK().Stdout, got.ID, "imported", "The shared goal.")
	wantWords(t, "the conversation", q.Run("show", got.ID, "a").OK().Stdout, "~/wool")
	wantWords(t, "the hits", q.Run("search", "wool").OK().Stdout, got.ID)
	wantWords(t, "the artifact", q.Run("artifacts", got.ID, "notes/plan.md").OK().Stdout, "the plan")
	wantWords(t, "the events", q.Run("events", got.ID, "--follow").OK().Stdout, "task a completed")
	wantWords(t, "the feed", q.Run("feed", got.ID).OK().Stdout, "task a completed")
	for _, command := range []string{"resume ID", "retry ID a", "steer ID a go", "adopt ID", "task add ID go", "task reset ID a", "close ID"} {
		q.Run(strings.Fields(strings.Replace(command, "ID", got.ID, 1))...).Exits(1, "imported")
	}
	q.Continue(got.ID, rig.Assign("a")).Exits(1, "imported")
	wantRequests(t, q, "", 0)
	term := openUI(q)
	term.Keys("C-b", "s")
	term.WaitText("imported", "The shared goal.")
	wantWords(t, "a pruning", q.Run("prune", "--keep", "0", "--yes").OK().Stdout, "nothing to delete")
	q.Run("close", got.ID, "--mode", "delete", "--yes").OK()
	wantEqual(t, "sessions left", q.Run("sessions", "--json").Get("#").Int(), 0)
}

func TestImportRefusesBadBundles(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	const sound = `{"id": "x", "tasks": [], "members": []}`
	pack := func(state string, extra zip.FileHeader) string {
		var b bytes.Buffer
		archive := zip.NewWriter(&b)
		w, _ := archive.Create("imported.json")
		_, _ = io.WriteString(w, state)
		w, _ = archive.CreateRaw(&extra)
		_, _ = io.WriteString(w, "text")
		if err := archive.Close(); err != nil {
			t.Fatal(err)
		}
		return b.String()
	}
	link, folder := zip.FileHeader{Name: "artifacts/link"}, zip.FileHeader{Name: "artifacts/"}
	link.SetMode(fs.ModeSymlink)
	for _, bad := range [][2]string{
		{pack(sound, zip.FileHeader{Name: "artifacts/../../escaped"}), "not one inside"},
		{pack(sound, zip.FileHeader{Name: p.Path("escaped")}), "not one inside"},
		{pack(sound, link), "link"},
		{pack(sound, zip.FileHeader{Name: "journal.ndjson"}), "does not belong"},
		{pack(sound, zip.FileHeader{Name: "a.jsonl", UncompressedSize64: 5 << 30}), "limit of 1024 MiB"},
		{pack(sound, zip.FileHeader{Name: "a.jsonl", CompressedSize64: 4, UncompressedSize64: 1}), "a.jsonl"},
		{pack(`{"id": "x", "tasks": [], "members": [{"name": "../../x"}]}`, folder), "cannot name a member"},
		{pack("{", folder), "imported.json"},
		{pack(sound, folder)[:60], "neither"},
		{"", "neither"},
		{`{"schemaVersion": 2}`, "no run-export.json"},
	} {
		p.Write("bad", bad[0])
		p.Run("import", "bad").Exits(2, bad[1])
	}
	p.Run("import", "absent").Exits(2, "no such file")
	p.Run("import", ".").Exits(2, "not a file")
	left, _ := filepath.Glob(filepath.Join(p.Home, ".local/share/pimux/sessions/*/*"))
	wantEqual(t, "what the refusals left", len(left), 0)

	p.Write("run-export.json", "\ufeff"+`{"schemaVersion": 1, "events": [{"time": "2026-01-02T03:04:05.000Z", "type": "run.created", "runId": "team_1"}],
		"manifest": {"runId": "team_1", "team": "default", "goal": "old wool", "status": "running", "createdAt": "2026-01-02T03:04:05.000Z", "cwd": "~"},
		"tasks": [{"id": "01_a", "role": "explorer", "title": "look", "status": "completed", "dependsOn": ["02_b"]},
			{"id": "02_b", "role": "../x", "title": "do", "status": "queued", "dependsOn": ["01_a", "gone"]}]}`)
	run := p.Run("import", "run-export.json", "--json").OK().Session()
	wantTasks(t, run, "interrupted: 01_a=completed 02_b=interrupted")
	wantWords(t, "the events", p.Run("events", run.ID).OK().Stdout, "run.created")
	wantWords(t, "the advice", p.Run("explain", run.ID).OK().Stdout, "can only be read")
	wantWords(t, "a graph with a cycle", p.Run("graph", run.ID).OK().Stdout, "01_a", "02_b")
	p.Run("resume", run.ID).Exits(1, "imported")
	p.Run("health").OK()
}
