package worktree

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"strings"
)

// MaxPatch is the most that is of use in a Patch. One that is longer may lack its end.
const MaxPatch = 16 << 20

// A Diff is work as it stands, whether or not it is committed or accepted. A Change is what would land.
type Diff struct {
	// Patch is in git's format, with paths from the top of the repository.
	Patch string
	// Conflicts lists the files in which members disagree. The patch has their markers.
	Conflicts []string
	// Branch is the user's, if it can take a merge, and Clashes the files in which all the work conflicts with it.
	Branch  string
	Clashes []string
}

// Members lists those that have a worktree or a branch, or had one.
func (s *Set) Members(ctx context.Context) ([]string, error) {
	out, err := s.repo.run(ctx, "for-each-ref", "--format=%(refname:lstrip=4)", s.ref(""))
	names := strings.Fields(strings.ReplaceAll(out, "%2E", "."))
	for _, dir := range []string{s.dir, s.recordPath("")} {
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			if !strings.HasPrefix(entry.Name(), ".") {
				names = append(names, entry.Name())
			}
		}
	}
	return union(names), err
}

// Diff returns the work of all members together, against the session's base.
func (s *Set) Diff(ctx context.Context) (Diff, error) {
	members, err := s.Members(ctx)
	if err != nil {
		return Diff{}, err
	}
	commits := []string{s.base}
	for _, member := range members {
		_, latest, err := s.latest(ctx, member)
		if err != nil {
			return Diff{}, err
		}
		commits = append(commits, latest)
	}
	if commits, err = s.repo.independent(ctx, commits); err != nil {
		return Diff{}, err
	}
	all, conflicts, err := s.repo.combine(ctx, commits)
	if err != nil {
		return Diff{}, err
	}
	diff := Diff{Conflicts: conflicts}
	if branch, head, err := s.target(ctx); err == nil { // else the merge says what is wrong
		diff.Branch = branch
		if head != s.base {
			_, diff.Clashes, _ = s.repo.mergeTrees(ctx, head, all)
		}
	}
	diff.Patch, err = s.repo.patch(ctx, s.base, all)
	return diff, err
}

// MemberDiff returns what the member changed itself, without the work that it built on. A file comes
// more than once if the member changed it both before and after it took in the work of others.
func (s *Set) MemberDiff(ctx context.Context, member string) (Diff, error) {
	r, latest, err := s.latest(ctx, member)
	if err != nil {
		return Diff{}, err
	}
	if len(r.Spans) == 0 {
		r.Spans = []span{{From: []string{s.base}}}
	}
	var diff Diff
	for _, span := range r.Spans {
		from, _, err := s.repo.combine(ctx, span.From)
		if err != nil {
			return Diff{}, err
		}
		patch, err := s.repo.patch(ctx, from, cmp.Or(span.To, latest))
		if err != nil {
			return Diff{}, err
		}
		diff.Patch += patch
		if len(diff.Patch) > MaxPatch {
			break
		}
	}
	return diff, nil
}

// latest returns a commit with the member's files as they are now. It changes nothing that the
// member can see, so it needs no lock.
func (s *Set) latest(ctx context.Context, member string) (*record, string, error) {
	r, err := s.load(member)
	if err != nil {
		return nil, "", err
	}
	if r.Stage != "" || !s.present(member) {
		return r, s.tip(ctx, member, r), nil
	}
	commit, err := s.git(member).snapshot(ctx, r)
	return r, commit, err
}

// tip is where the member's branch stands, or would if it were made again.
func (s *Set) tip(ctx context.Context, member string, r *record) string {
	for _, name := range []string{s.ref(member), r.Tip, s.keptRef(member)} {
		if commit := s.repo.commit(ctx, name); commit != "" {
			return commit
		}
	}
	return s.base
}

// files returns the tree that a commit of the worktree would have now.
func (g git) files(ctx context.Context, r *record) (string, error) {
	scratch, remove, err := g.aside(ctx)
	if err != nil {
		return "", err
	}
	defer remove()
	return scratch.stage(ctx, r)
}

func (g git) snapshot(ctx context.Context, r *record) (string, error) {
	heads, err := g.heads(ctx)
	if err != nil {
		return "", err
	}
	tree, err := g.files(ctx, r)
	if err != nil || len(heads) == 1 && g.same(ctx, heads[0], tree) {
		return heads[0], err
	}
	return g.draft(ctx, tree, heads...)
}

// independent drops the commits that others in the list contain.
func (g git) independent(ctx context.Context, commits []string) ([]string, error) {
	out, err := g.run(ctx, slices.Concat([]string{"merge-base", "--independent"}, commits)...)
	return strings.Fields(out), err
}

func (g git) patch(ctx context.Context, from, to string) (string, error) {
	g.most = MaxPatch + 1
	out, err := g.run(ctx, "diff-tree", "-r", "--patch", "--find-renames", "--no-color", "--no-ext-diff", "--no-textconv",
		"--ignore-submodules=none", from, to, "--")
	if errors.Is(err, errLong) {
		return out, nil
	}
	if out != "" {
		out += "\n"
	}
	return out, err
}
