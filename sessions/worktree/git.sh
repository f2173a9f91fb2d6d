# The git of a pimux member. It keeps `git stash` away from the user's stash, which all worktrees share,
# by running it in a repository that has the worktree's files, index, objects and settings, and refs of its own.
# The lines above set git, repository, worktrees, kept and folder.

case "$*" in *stash*) ;; *) exec "$git" "$@" ;; esac

# Each of these is a list of references to arguments, such as "${1}" "${2}", for eval.
options= arguments=
subcommand= value= n=0
for word; do
	n=$((n + 1))
	if [ -n "$subcommand" ]; then
		arguments="$arguments \"\${$n}\""
		continue
	fi
	case $value$word in
	-C | -c | --git-dir | --work-tree | --namespace | --config-env | --attr-source) value=-value ;;
	-*) value= ;;
	*) subcommand=$word first=$((n + 1)) && continue ;;
	esac
	options="$options \"\${$n}\""
done

# These commands may name an entry of the stash.
case $subcommand in
stash | show | diff | log | checkout | restore | reset | merge | cherry-pick | rev-parse | cat-file | ls-tree | reflog | update-ref) ;;
*) exec "$git" "$@" ;;
esac

places=$(eval "\"\$git\" $options rev-parse --path-format=absolute --git-common-dir --git-dir --show-toplevel --git-path index" 2>/dev/null) ||
	exec "$git" "$@"
{ IFS= read -r common; IFS= read -r dir; IFS= read -r top; IFS= read -r index; } <<END
$places
END
[ "$common" = "$repository" ] || exec "$git" "$@"
case $top in
"$worktrees"/*) ;;
*)
	[ "$subcommand" = stash ] || exec "$git" "$@"
	echo "pimux: $top is not your worktree, and its stash is the user's" >&2
	exit 1
	;;
esac

own=$dir/$folder
in_own() { GIT_OBJECT_DIRECTORY=$common/objects "$git" --git-dir="$own" -c core.hooksPath=/dev/null "$@"; }
in_worktree() { "$git" --git-dir="$dir" -c core.hooksPath=/dev/null "$@"; }

if [ ! -f "$own/HEAD" ]; then
	format=$(in_worktree rev-parse --show-object-format)
	(unset GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE && "$git" init -q --bare --template= --object-format="$format" "$own") || exit
	"$git" config --file="$own/config" core.bare false
	"$git" config --file="$own/config" --add include.path ../../../config
	"$git" config --file="$own/config" --add include.path ../config.worktree
	mkdir -p "$own/info"
	ln -s ../../../../info/exclude ../../../../info/attributes ../../info/sparse-checkout "$own/info/"
	ln -s ../../../shallow "$own/"
	if [ -d "$common/lfs" ]; then ln -s ../../../lfs "$own/"; fi
fi

if [ "$subcommand" != stash ]; then
	paths=
	for word; do
		shift
		name=${word#--source=}
		case $paths$name in
		--) entry= paths=/ ;;
		stash | refs/stash) entry=$name ;;
		stash@\{*\}* | refs/stash@\{*\}*) entry=${name%%\}*}\} ;;
		*) entry= ;;
		esac
		if [ -n "$entry" ] && commit=$(in_own rev-parse -q --verify "$entry"); then
			word=${word%"$name"}$commit${name#"$entry"}
		elif [ -n "$entry" ] && [ "$entry" != stash ]; then
			echo "fatal: this worktree has no $entry" >&2
			exit 128
		fi
		set -- "$@" "$word"
	done
	exec "$git" "$@"
fi

if eval "[ \"\${$first-}\" = branch ]" && [ $# -gt "$first" ]; then
	shift "$first"
	commit=$(in_own rev-parse --verify "${2:-stash}^") && "$git" -C "$top" checkout -b "$1" "$commit" &&
		exec "$0" -C "$top" stash pop --index ${2:+"$2"}
	exit 1
fi

head=$(in_worktree rev-parse HEAD) || exit
in_own update-ref --no-deref HEAD "$head" || exit
if branch=$(in_worktree symbolic-ref -q HEAD); then
	in_own update-ref "$branch" "$head" && in_own symbolic-ref HEAD "$branch"
fi
for shared in "$dir"/sharedindex.*; do
	if [ -e "$shared" ]; then ln -sf "$shared" "$own/"; fi
done

(
	export GIT_INDEX_FILE="$index" GIT_OBJECT_DIRECTORY="$common/objects"
	eval "exec \"\$git\" $options --git-dir=\"\$own\" --work-tree=\"\$top\" -c core.bare=false -c core.splitIndex=false stash $arguments"
)
status=$?
# The repository's `git gc` does not see the worktree's stash.
if commit=$(in_own rev-parse -q --verify refs/stash); then
	in_worktree update-ref "$kept/$commit" "$commit"
fi
exit $status
