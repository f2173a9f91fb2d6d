package worktree

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// TestWhatLandsIsWhatWasShown plays random histories, in which the user uses git freely between the members'
// tasks, the diff and the merge. PIMUX_MERGE_SEEDS=FIRST-LAST plays more of them.
func TestWhatLandsIsWhatWasShown(t *testing.T) {
	from, to, _ := strings.Cut(cmp.Or(os.Getenv("PIMUX_MERGE_SEEDS"), "1-4"), "-")
	first, err := strconv.ParseUint(from, 10, 64)
	check(t, err)
	last, err := strconv.ParseUint(cmp.Or(to, from), 10, 64)
	check(t, err)
	for seed := first; seed <= last; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			s := &story{rng: rand.New(rand.NewPCG(seed, 0))}
			s.fixture = begin(t, `seq 30 >long; git add .; git commit -qm long; git branch release
				echo user-0 >unreleased; git add .; git commit -qm unreleased`, Options{})
			for range 3 {
				s.repeat(1+s.rng.IntN(2), s.runTask)
				s.repeat(s.rng.IntN(3), s.useGit)
				s.review()
			}
			s.checkCleanup()
		})
	}
}

// A story is one random history. Each line that somebody writes names its author: a task, "hand" or "user".
type story struct {
	fixture
	rng   *rand.Rand
	lines int
	tasks []Work
}

func (s *story) repeat(n int, step func()) {
	for range n {
		step()
	}
}

func (s *story) pick(choices ...string) string { return choices[s.rng.IntN(len(choices))] }

// edit returns a script that writes a new line: in a file of its own, or in one that others write too.
func (s *story) edit(author string) string {
	s.lines++
	line := fmt.Sprintf("%s-%d", author, s.lines)
	own := fmt.Sprintf("echo %s >file-%d", line, s.lines)
	return s.pick(own, own, own, "echo "+line+" >>a.txt",
		fmt.Sprintf(`awk 'NR==%d {$0="%s"} 1' long >long.new; mv long.new long`, 1+s.rng.IntN(30), line))
}

func (s *story) runTask() {
	w := Work{Task: fmt.Sprint("task", len(s.tasks)), Member: s.pick("a", "b", "c"), Withheld: "it failed"}
	var after []string
	for _, earlier := range s.tasks {
		if s.rng.IntN(4) == 0 {
			after = append(after, earlier.Commit)
		}
	}
	stash := s.user("git stash list --format=%H")
	script := s.edit(w.Task) + "; " + s.pick("", "", "git add -A; git commit -qm own", "git stash -u; git stash pop", "git stash clear",
		"git add -A; git commit -q --amend -m amended", "git switch -qc "+w.Task)
	s.t.Log(w.Task, w.Member, after, script)
	s.named(w.Task, w.Member, "("+script+"\n) || true", after...)
	equal(s.t, s.user("git stash list --format=%H"), stash)
	if s.rng.IntN(6) > 0 {
		done, err := s.Commit(s.t.Context(), w.Member, w.Task)
		if _, sentBack := errors.AsType[*NotReadyError](err); !sentBack {
			check(s.t, err)
		}
		w.Commit = done.Commit
		if err == nil && s.rng.IntN(6) > 0 {
			w.Withheld = ""
		}
	}
	s.t.Log(w)
	s.tasks = append(s.tasks, w)
}

func (s *story) useGit() {
	commit := s.edit("user") + "; git add -A; git commit -qm user"
	script := s.pick(commit, commit, s.edit("user"), s.edit("user")+"; git add -A", s.edit("user")+"; git stash -u", "git stash pop || git reset --hard",
		"git switch release", "git switch main", "git reset --hard HEAD~", "git reset --soft HEAD~", s.edit("user")+"; git commit -a --amend -m amended",
		"git rebase --force-rebase release || git rebase --abort", "git reflog expire --expire=now HEAD main release; git gc --prune=now",
		"git merge --squash "+s.Branch(s.pick("a", "b"))+" && git commit -m squashed || git reset --merge")
	s.t.Log("user:", script)
	s.user("(" + script + ") || true")
}

// usersState is what a merge must leave alone: the stash, the other branches, and whatever is not committed.
const usersState = `git stash list --format=%H; git for-each-ref refs/heads/main refs/heads/release | grep -v "/$(git branch --show-current)$"
	git diff; git diff --cached; git ls-files --others | xargs cat /dev/null`

// changedLines reduces a patch to the lines that it adds and removes.
func changedLines(patch string) []string {
	return slices.DeleteFunc(strings.Split(patch, "\n"), func(line string) bool { return !strings.HasPrefix(line, "+") && !strings.HasPrefix(line, "-") })
}

// review is the user's diff, more use of git, and the merge.
func (s *story) review() {
	ctx := s.t.Context()
	if i := s.rng.IntN(4 * len(s.tasks)); i < len(s.tasks) {
		s.approve(&s.tasks[i])
	}
	shown, err := s.Change(ctx, s.tasks)
	check(s.t, err)
	check(s.t, s.NoteShown(shown))
	s.repeat(s.rng.IntN(2), s.useGit)
	if s.rng.IntN(4) == 0 {
		s.in(s.tasks[len(s.tasks)-1].Member, "echo hand >by-hand-"+strconv.Itoa(len(s.tasks)))
	}

	head, before := s.user("git rev-parse HEAD"), s.user(usersState)
	change, err := s.Change(ctx, s.tasks)
	check(s.t, err)
	_, err = s.Land(ctx, change, "Merge")
	s.t.Log("merge:", outline(change), err)
	equal(s.t, s.user(usersState), before)
	if err != nil {
		equal(s.t, s.user("git rev-parse HEAD"), head)
		expected := func(words string) bool { return strings.Contains(err.Error(), words) }
		equal(s.t, slices.ContainsFunc([]string{"conflicts in", "would overwrite", "since you looked"}, expected), true)
		return
	}
	landed := changedLines(s.user("git merge-base --is-ancestor " + head + " HEAD; git diff " + head + " HEAD"))
	if len(landed) > 0 { // else the user has got the work by other means
		equal(s.t, fmt.Sprint(landed), fmt.Sprint(changedLines(shown.Patch)))
	}
	s.checkAuthors(landed)
	again, err := s.Change(ctx, s.tasks)
	check(s.t, err)
	equal(s.t, again.Patch, "")
	s.checkAccepted(again)
}

func (s *story) approve(w *Work) {
	commit, err := s.Accept(s.t.Context(), *w, "Approved")
	s.t.Log("approve:", w.Task, commit, err)
	if _, notReady := errors.AsType[*NotReadyError](err); !notReady {
		check(s.t, err)
		w.Commit, w.Withheld = commit, ""
	}
}

// checkAuthors wants no line of a withheld task, no marker, and no line of the user's added or removed.
func (s *story) checkAuthors(landed []string) {
	for _, line := range landed {
		author, _, _ := strings.Cut(line[1:], "-")
		withheld := slices.ContainsFunc(s.tasks, func(w Work) bool { return w.Task == author && w.Withheld != "" })
		if author == "user" || line[0] == '+' && withheld || strings.HasPrefix(line, "+<<<<<<<") {
			s.t.Fatalf("the merge has the line %q", line)
		}
	}
}

// checkAccepted wants the file of each accepted task on the branch, unless the task is named as left out.
func (s *story) checkAccepted(c Change) {
	for _, w := range s.tasks {
		if w.Withheld != "" || w.Commit == "" || slices.ContainsFunc(c.LeftOut, func(l LeftOut) bool { return l.Task == w.Task }) {
			continue
		}
		s.user(fmt.Sprintf(`for f in $(git grep -l '^%s-' %s -- 'file-*' | cut -d: -f2); do git cat-file -e HEAD:$f; done`, w.Task, w.Commit))
	}
}

// checkCleanup wants a cleanup to change nothing about what would land, or what is left out.
func (s *story) checkCleanup() {
	before, err := s.Change(s.t.Context(), s.tasks)
	check(s.t, err)
	s.clean(false)
	s.user("git gc -q --prune=now")
	after, err := s.Change(s.t.Context(), s.tasks)
	check(s.t, err)
	equal(s.t, outline(after)+after.Patch, outline(before)+before.Patch)
}
