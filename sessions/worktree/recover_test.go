package worktree

import (
	"context"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"testing"
	"time"
)

// TestMain lets a test run a merge in a process that can be killed.
func TestMain(m *testing.M) {
	if root := os.Getenv("MERGE_ROOT"); root != "" {
		set := Open(root, "s1", os.Getenv("MERGE_BASE"), Options{Env: append(os.Environ(), "MERGER="+strconv.Itoa(os.Getpid()))})
		if commit := os.Getenv("MERGE_COMMIT"); commit != "" {
			_, _ = set.Prepare(context.Background(), "b", "next", []string{commit})
		} else {
			change, _ := set.Change(context.Background(), []Work{{Task: "a", Member: "a", Commit: set.repo.commit(context.Background(), set.ref("a"))}})
			_, _ = set.Land(context.Background(), change, "Merge")
		}
		os.Exit(0)
	}
	os.Exit(m.Run())
}

// crash kills git and the process that merges as m.dat is written: into the worktree of b if there
// is a commit, or else into the user's checkout.
func (f fixture) crash(commit string) {
	f.t.Helper()
	f.user(`git config filter.f.clean cat; git config filter.f.smudge 'exec 3<&-; kill -9 $MERGER $PPID'`)
	cmd := exec.Command(os.Args[0])
	cmd.Env = append(os.Environ(), "MERGE_ROOT="+f.root, "MERGE_BASE="+f.base, "MERGE_COMMIT="+commit)
	fails(f.t, cmd.Run(), "killed")
	f.user(repairFilter)
}

// afterGit repeats a call until the killed git has gone.
func afterGit(t *testing.T, call func() error) {
	t.Helper()
	err := call()
	for deadline := time.Now().Add(time.Minute); err != nil && strings.Contains(err.Error(), "still writing") && time.Now().Before(deadline); {
		err = call()
	}
	check(t, err)
}

func TestAMergeThatACrashCutShortIsTakenBack(t *testing.T) {
	f := begin(t, filtered, Options{})
	f.task("a", reshape)
	f.user("echo staged >staged; git add staged")
	before := f.user(everything)
	f.crash("")
	equal(t, f.user("cat a.txt; ls .git/index.lock"), "new\n.git/index.lock")

	afterGit(t, func() error { return Recover(t.Context(), f.root) })
	equal(t, f.user(everything), before)
	f.merged()
	equal(t, f.user("cat m.dat file/x; git status --porcelain; ls -A "+Home()), "new\nnew\nA  staged\ns1")
}

func TestAMergeThatLackedOnlyItsBranchIsTakenBack(t *testing.T) {
	f := begin(t, filtered, Options{})
	work := f.task("a", reshape)
	before := f.user(everything)
	f.crash("")
	f.user("rm .git/index.lock; git read-tree --reset -u " + work)
	afterGit(t, func() error { return Recover(t.Context(), f.root) })
	equal(t, f.user(everything), before)
}

func TestWhatTheUserWroteAfterACrashStays(t *testing.T) {
	f := begin(t, filtered, Options{})
	f.task("a", reshape)
	f.crash("")
	f.user("echo mine >>a.txt; echo mine >gone; touch -t 203801010000 .git/HEAD.lock")
	afterGit(t, func() error { return Recover(t.Context(), f.root) })
	equal(t, f.user("cat a.txt gone; git status --porcelain; ls .git/*.lock"), "new\nmine\nmine\n M a.txt\n M gone\n.git/HEAD.lock")
}

func TestWhatTheUserStagedAfterACrashStays(t *testing.T) {
	for _, work := range []string{"echo mine >>z; git add -A", "git reset -q --hard; git clean -fdq; git mv z y"} {
		f := begin(t, filtered, Options{})
		f.task("a", reshape)
		f.crash("")
		before := f.user("rm .git/index.lock; " + work + "; git status --porcelain -uall")
		afterGit(t, func() error { return Recover(t.Context(), f.root) })
		equal(t, f.user("git status --porcelain -uall"), before)
	}
}

func TestAMemberGoesOnAfterACrashInItsMerge(t *testing.T) {
	f := begin(t, filtered, Options{})
	work := f.task("a", reshape)
	f.task("b", "echo b >b.txt")
	f.crash(work)
	afterGit(t, func() error {
		_, err := f.Prepare(t.Context(), "b", "next", []string{work})
		return err
	})
	equal(t, f.in("b", "cat m.dat b.txt; git status --porcelain; git log --format=%s --grep unfinished"), "new\nb")
}

func TestAGitThatIsKilledAloneLeavesNoLock(t *testing.T) {
	f := begin(t, filtered, Options{})
	f.task("a", reshape)
	f.user(`git config filter.f.clean cat; git config filter.f.smudge 'kill -9 $PPID'`)
	err := f.tryMerge()
	fails(t, err, "killed")
	f.user(repairFilter)
	f.merged()
}
