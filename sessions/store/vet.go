package store

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"pimux/sessions"
	"pimux/sessions/host"
	"pimux/sessions/places"
	"pimux/sessions/worktree"
)

// Vet refuses a session that lies outside the data folder and cannot be shown to be the user's own. A
// journal holds commands, budgets, approvals and messages for the lead, so no server may hold such a one.
func (st Store) Vet(id string) error { return st.vet(st.Dir(id)) }

func (st Store) vet(dir string) error {
	if id := filepath.Base(dir); dir != st.own(id) && !st.isOwn(dir) {
		return fmt.Errorf("session %s %w", id, sessions.ErrUntrusted)
	}
	return nil
}

// isOwn reports whether an earlier release of this user's wrote a folder in the checkout. Modes, owners
// and modification times come out of an archive as its maker likes, so it also takes what no archive
// brings: a note in the user's home, and the moment at which the kernel made the journal.
func (st Store) isOwn(dir string) bool {
	folder, err := factsOf(dir)
	if err != nil || filepath.Dir(dir) != LinksDir(st.root) || folder.owner != os.Getuid() || !folder.private {
		return false
	}
	if isImported(dir) { // nothing in it can run
		return !st.tracked(dir)
	}
	hadServer := func(root string) bool { return exists(filepath.Join(EarlierDir(), places.PathKey(root))) }
	if !hadServer(st.root) {
		if from := origin(dir); !hadServer(from) || exists(from) {
			return false
		}
	}
	return slices.ContainsFunc(journals(dir), st.writtenInPlace) && !st.tracked(dir)
}

// startTime bounds how far from a session's stated start its journal was made.
const startTime = 10 * time.Second

// writtenInPlace reports whether a journal was made as its session began, and before the project was
// registered. A copy is made after the first record was written.
func (st Store) writtenInPlace(journal string) bool {
	made, err := factsOf(journal)
	born := time.Unix(0, made.Born)
	if made.Born == 0 { // this file is made with it, and never changes
		made, err = factsOf(filepath.Join(filepath.Dir(journal), ".gitignore"))
		born = made.changed
	}
	if err != nil || st.project != nil && born.After(st.project.Registered) {
		return false
	}
	file, err := openPlain(journal)
	if err != nil {
		return false
	}
	defer file.Close()
	var first struct {
		Time    time.Time `json:"time"`
		Session struct {
			Created time.Time `json:"created"`
		} `json:"session"`
	}
	err = json.NewDecoder(io.LimitReader(file, sessions.MaxRecord)).Decode(&first)
	return err == nil && !born.After(first.Time) && born.Sub(first.Session.Created).Abs() <= startTime
}

// journals returns a session's journal, and those that were set aside.
func journals(dir string) []string {
	return filesIn(dir, func(name string) bool { return strings.HasPrefix(name, journalName) })
}

func filesIn(dir string, fits func(name string) bool) (paths []string) {
	entries, _ := os.ReadDir(dir) // a folder that cannot be read shows nothing
	for _, entry := range entries {
		if entry.Type().IsRegular() && fits(entry.Name()) {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	return paths
}

// origin returns the root of the project in which a session ran, or "" if nothing says.
func origin(dir string) string {
	if root, ok := worktreesProject(filepath.Base(dir)); ok {
		return root
	}
	for _, path := range filesIn(dir, func(name string) bool { return filepath.Ext(name) == sessions.TranscriptExt }) {
		if h := readHeader(path); filepath.IsAbs(h.Cwd) && !strings.Contains(h.Cwd, "/pimux/worktrees/") {
			return h.Cwd
		}
	}
	return ""
}

func worktreesProject(id string) (root string, ok bool) {
	home, err := filepath.EvalSymlinks(worktree.Home())
	if err != nil {
		return "", false
	}
	return worktree.Project(filepath.Join(home, id))
}

// tracked reports whether git tracks anything in a session's folder in the checkout.
func (st Store) tracked(dir string) bool {
	return filepath.Dir(dir) == LinksDir(st.root) && st.trackedNames()[strings.ToLower(filepath.Base(dir))]
}

// listTracked returns, in lower case, every part of the paths that git tracks in the folder of links.
func (st Store) listTracked() map[string]bool {
	dir, err := filepath.EvalSymlinks(LinksDir(st.root))
	if err != nil {
		return nil
	}
	out, _ := st.git("ls-files", "-z", "--recurse-submodules", "--", ":(icase,literal)"+dir) // without git or a repository, nothing is tracked
	names := map[string]bool{}
	for name := range strings.FieldsFuncSeq(strings.ToLower(out), func(r rune) bool { return r == 0 || r == '/' }) {
		names[name] = true
	}
	return names
}

// git runs in the project's root. In a session's folder it would obey the config of a bare repository
// that had been committed there, and run what that names.
func (st Store) git(args ...string) (string, error) {
	var out strings.Builder
	err := host.Local.Run(context.Background(), host.Command{
		Argv: append([]string{"git", "-c", "safe.bareRepository=explicit", "-c", "core.fsmonitor=false"}, args...),
		Dir:  st.root, Env: worktree.Environ(os.Environ()), Stdout: &out, Limit: 10 * time.Minute,
	})
	return out.String(), err
}
