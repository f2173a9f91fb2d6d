package store

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"pimux/sessions"
)

// sh runs a script in the folder above a project.
func sh(t *testing.T, root, script string) string {
	t.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir = filepath.Dir(root)
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", script, err, out)
	}
	return string(out)
}

const makeRepository = "git init -q project; git -C project -c user.name=a -c user.email=a@b commit -q --allow-empty -m start"

func addSession(t *testing.T, root, id string) {
	t.Helper()
	journal, err := New(root).Create(id)
	must(t, err)
	defer journal.Close()
	must(t, os.WriteFile(filepath.Join(journal.Dir(), journalName), story(t, id), 0o600))
}

// listing is what a command in root finds: each id, with a ? if it is untrusted.
func listing(t *testing.T, root string) string {
	t.Helper()
	must(t, Refresh(root))
	views, err := New(root).List(nil)
	must(t, err)
	var ids []string
	for _, v := range views {
		if v.Untrusted {
			v.ID += "?"
		}
		ids = append(ids, v.ID)
	}
	return strings.Join(ids, " ")
}

func wantListing(t *testing.T, root, want string) {
	t.Helper()
	if got := listing(t, root); got != want {
		t.Errorf("%s has the sessions %q, want %q", filepath.Base(root), got, want)
	}
}

func TestWhichFolderHasTheSessions(t *testing.T) {
	for _, c := range []struct{ name, before, change, has, hasNot string }{
		{"a clean", makeRepository, "git -C project clean -qffdx", "project", ""},
		{"a clean and a rename", makeRepository, "git -C project clean -qfdx; mv project new; mkdir project", "new", "project"},
		{"a rename without git", "", "rm -r project/.pi; mkdir above; mv project above/new", "above/new", ""},
		{"a repository made later", "", makeRepository + "; git -C project clean -qfdx", "project", ""},
		{"a repository made anew", makeRepository, "rm -rf project/.git; git init -q project", "project", ""},
		{"a copy", makeRepository, "cp -a project copy", "project", "copy"},
		{"a copy of a renamed one", "", "cp -a project copy; mv project new", "new", "copy"},
		{"an archive", makeRepository, "tar cf a.tar project; mkdir out; tar xf a.tar -C out", "project", "out/project"},
		{"a clone", makeRepository, "git clone -q project clone", "project", "clone"},
		{"a new project in its place", makeRepository, "rm -rf project; " + makeRepository, "", "project"},
		{"a new project in its emptied folder", makeRepository, "rm -rf project/.git project/.pi; " + makeRepository, "", "project"},
	} {
		t.Run(c.name, func(t *testing.T) {
			root := newRoot(t)
			sh(t, root, c.before)
			addSession(t, root, "s")
			sh(t, root, c.change)
			t.Setenv("XDG_DATA_HOME", t.TempDir())
			other := filepath.Join(filepath.Dir(root), c.hasNot)
			if c.hasNot != "" {
				wantListing(t, other, "")
				if exists(filepath.Join(LinksDir(other), "s")) {
					t.Error("the link to the original's session is still there")
				}
				addSession(t, other, "other")
				wantListing(t, other, "other")
			}
			now := filepath.Join(filepath.Dir(root), c.has)
			if c.has != "" {
				wantListing(t, now, "s")
				if !exists(filepath.Join(LinksDir(now), "s", journalName)) {
					t.Error("the documented path leads nowhere")
				}
			}
		})
	}
}

// seenOnAnotherDevice makes any folder look as if it were on another file system than the project was.
func seenOnAnotherDevice(t *testing.T, root string) {
	p := New(root).project
	p.Device++
	must(t, p.save())
}

func TestAMoveToAnotherFileSystemIsFollowedUntilTheOriginalTurnsUp(t *testing.T) {
	root := newRoot(t)
	addSession(t, root, "s")
	seenOnAnotherDevice(t, root)
	sh(t, root, "cp -a project project.copy; cp -a project project.far")
	wantListing(t, root+".copy", "")
	sh(t, root, "mv project project.hidden")
	wantListing(t, root+".copy", "")
	wantListing(t, root+".far", "s")
	wantListing(t, root+".hidden", "s")
	wantListing(t, root+".far", "")
}

func TestARestoredProjectReadsItsSessionsAndGetsThemByTrust(t *testing.T) {
	root := newRoot(t)
	addSession(t, root, "s")
	sh(t, root, "cp -a project backup; rm -r project; mv backup project")
	st, err := Register(root)
	must(t, err)
	wantListing(t, root, "s?")
	if _, _, err := st.Hold("s"); !errors.Is(err, sessions.ErrUntrusted) || st.Delete("s") == nil {
		t.Errorf("it was held or deleted: %v", err)
	}
	must(t, Trust(root, st.Claims()))
	wantListing(t, root, "s")
	_, journal, err := st.Hold("s")
	must(t, err)
	journal.Close()
}

func TestLinksComeBackAndNeverShowInGit(t *testing.T) {
	for name, before := range map[string]string{
		"a plain repository":       "",
		"one with its own ignores": "mkdir -p project/.pi/teams/session; cd project; echo '*.log' >.pi/teams/session/.gitignore; git add .; git -c user.name=a -c user.email=a@b commit -qm more",
	} {
		t.Run(name, func(t *testing.T) {
			root := newRoot(t)
			sh(t, root, makeRepository+"\n"+before)
			addSession(t, root, "s")
			addSession(t, root, "deleted")
			must(t, New(root).Delete("deleted"))
			for _, damage := range []string{"", "rm project/.pi/teams/session/s", "git -C project clean -qfdx"} {
				sh(t, root, damage)
				wantListing(t, root, "s")
				if got := sh(t, root, "cd project; git status --porcelain -uall; ls .pi/teams/session .pi/teams/session/s/"); !strings.HasPrefix(got, ".pi/teams/session:\ns\n\n") {
					t.Errorf("after %q there is\n%s", damage, got)
				}
			}
		})
	}
}

func TestARepositorysLinkIsNotWrittenThrough(t *testing.T) {
	root := newRoot(t)
	sh(t, root, "mkdir -p elsewhere project/.pi/teams; ln -s ../../../elsewhere project/.pi/teams/session")
	addSession(t, root, "s")
	wantListing(t, root, "s")
	if left := sh(t, root, "ls -A elsewhere"); left != "" || New(root).Problem() == nil {
		t.Errorf("the link's target has %q, or nothing is reported", left)
	}
}

func TestAProjectInASubfolderIsKnownAfterAClean(t *testing.T) {
	root := newRoot(t)
	sh(t, root, makeRepository+"; mkdir project/sub; touch project/sub/file; git -C project add .")
	addSession(t, root+"/sub", "s")
	sh(t, root, "git -C project clean -qfdx")
	if !IsProject(root+"/sub") || IsProject(root) {
		t.Error("the subfolder is no project, or the top is one")
	}
}

func TestAFileOf8GiBIsRefusedAndTheRestList(t *testing.T) {
	root := newRoot(t)
	for _, id := range []string{"fine", "journal", "summary"} {
		addSession(t, root, id)
	}
	st := New(root)
	must(t, os.Mkdir(st.own("imported"), 0o700))
	for _, name := range []string{"journal/" + journalName, "summary/" + snapshotName, "imported/" + ImportedView} {
		file, err := os.OpenFile(st.own(name), os.O_WRONLY|os.O_CREATE, 0o600)
		must(t, err)
		must(t, errors.Join(file.Truncate(8<<30), file.Close())) // a hole, which takes no room
	}
	views, err := st.List(nil)
	must(t, err)
	want := map[string]string{"journal": "line 2 is damaged: the record is longer than the limit", "imported": "larger than the limit"}
	for _, v := range views {
		if !strings.Contains(v.Problem, want[v.ID]) || want[v.ID] == "" && (v.Problem != "" || len(v.Tasks) != 1) {
			t.Errorf("%s has %d tasks and the problem %q", v.ID, len(v.Tasks), v.Problem)
		}
	}
	if len(views) != 4 {
		t.Errorf("%d sessions are listed", len(views))
	}
}
