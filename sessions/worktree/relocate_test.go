package worktree

import (
	"path/filepath"
	"testing"
)

func TestWorktreesFollowTheirProject(t *testing.T) {
	for name, c := range map[string]struct{ from, move, to string }{
		"renamed":                    {"", `mv "$PWD" "$PWD.new"`, ".new"},
		"renamed, a copy left there": {"", `mv "$PWD" "$PWD.new"; cp -R "$PWD.new" "$PWD"`, ".new"},
		"its repository renamed":     {"app", `cd ..; mv "$PWD" "$PWD.new"`, ".new/app"},
		"renamed in its repository":  {"app", `cd ..; git mv app web; git commit -qm web`, "/web"},
	} {
		t.Run(name, func(t *testing.T) {
			f := beginIn(t, c.from, "mkdir app; echo 1 >app/b.txt; git add .; git commit -qm app", Options{})
			f.task("writer", "echo 2 >b.txt")
			sh(t, f.top("writer"), "echo unsaved >top.txt")
			dir, root := f.Dir("writer"), f.repo.dir+c.to
			f.user(c.move)

			check(t, Relocate(t.Context(), root, f.id))
			f.Set = Open(root, f.id, f.base, Options{})
			equal(t, f.Dir("writer"), dir)
			project, _ := Project(dir)
			equal(t, project, root)
			equal(t, f.in("writer", "git rev-parse --git-common-dir"), filepath.Join(f.repo.dir, ".git"))
			f.task("writer", "true")
			equal(t, f.user("git show "+f.Branch("writer")+":top.txt"), "unsaved")

			t.Setenv("PATH", "")
			check(t, Relocate(t.Context(), root, f.id))
			check(t, Relocate(t.Context(), root, "without-worktrees"))
		})
	}
}

func TestWorktreesDoNotJoinAnotherRepository(t *testing.T) {
	f := begin(t, "", Options{})
	f.start("writer")
	f.user(`git clone -q . "$PWD.clone"`)
	fails(t, Relocate(t.Context(), f.root+".clone", f.id), "does not know the worktree")
	equal(t, f.in("writer", "git rev-parse --git-common-dir"), filepath.Join(f.root, ".git"))
}
