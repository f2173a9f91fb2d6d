package api

import "pimux/sessions/view"

// The commands that decide about tasks and change the plan. Only a person approves or raises.
var (
	Approve = define[DecisionArgs, view.Session](Command{
		Name: "approve", Group: GroupBoard, Who: Person,
		Summary: "Approve the plan, a task that is held or ran out of rounds, or work that a merge leaves out",
	})
	Reject = define[DecisionArgs, view.Session](Command{
		Name: "reject", Group: GroupBoard, Who: Person,
		Summary: "Turn down what waits for your decision",
		Confirm: "Reject it, and skip what depends on it?",
	})
	Raise = define[RaiseArgs, view.Session](Command{
		Name: "raise", Group: GroupBoard, Who: Person,
		Summary: "Set a session's budget, or double the budgets that run low",
	})
	TaskAdd = define[TaskAddArgs, view.Session](Command{
		Name: "task add", Group: GroupBoard, Who: Anyone, Tool: "team:task.create",
		Summary: "Add a task to a session", Guide: "add a task",
	})
	TaskEdit = define[TaskEditArgs, view.Session](Command{
		Name: "task edit", Group: GroupBoard, Who: Anyone, Tool: "team:task.edit",
		Summary: "Change the text or the dependencies of a task that has not started", Guide: "change a waiting task",
	})
	TaskSplit = define[TaskSplitArgs, view.Session](Command{
		Name: "task split", Group: GroupBoard, Who: Anyone, Tool: "team:task.split",
		Summary: "Replace a waiting task by several", Guide: "split a waiting task",
		Example: `pimux task split 3fa9 implementer "Write the parser" "Write the printer"`,
	})
	TaskBlock = define[TaskArgs, view.Session](Command{
		Name: "task block", Group: GroupBoard, Who: Anyone, Tool: "team:task.block",
		Summary: "Hold a task until you approve it", Guide: "hold for the user",
	})
	TaskReset = define[TaskArgs, view.Session](Command{
		Name: "task reset", Group: GroupBoard, Who: Anyone, Tool: "team:task.reset",
		Summary: "Do a task again, and all that depends on it", Guide: "redo, with dependents",
		Confirm: "Do this task and all that depends on it again?",
	})
)

// DecisionArgs name what a decision is about. Without a task, it is the only one that waits.
type DecisionArgs struct {
	SessionArgs
	Task string `json:"task,omitempty" cli:"[TASK]"`
}

// RaiseArgs are the arguments of Raise.
type RaiseArgs struct {
	SessionArgs
	BudgetArgs
}

// TaskArgs name a task by its id, or by its member.
type TaskArgs struct {
	SessionArgs
	Task string `json:"task" cli:"TASK"`
}

// TaskAddArgs are the arguments of TaskAdd.
type TaskAddArgs struct {
	SessionArgs
	Text      string   `json:"text" cli:"TEXT...,stdin" is:"prose"`
	Role      string   `json:"role,omitempty" cli:"--role" jsonschema:"who does it (default: the team's first writer)"`
	DependsOn []string `json:"depends_on,omitempty" cli:"--after" jsonschema:"a task that it depends on; may be repeated"`
	Risks     []string `json:"risks,omitempty" cli:"--risk" jsonschema:"a risk label, such as migration; may be repeated"`
}

// TaskEditArgs are the arguments of TaskEdit.
type TaskEditArgs struct {
	TaskArgs
	Text string `json:"text,omitempty" cli:"[TEXT...],stdin" is:"prose"`
	// DependsOn, if not nil, replaces the dependencies. "none" stands for no task.
	DependsOn []string `json:"depends_on,omitzero" cli:"--after" jsonschema:"a task that it depends on from now on, or none; may be repeated"`
}

// TaskSplitArgs are the arguments of TaskSplit.
type TaskSplitArgs struct {
	TaskArgs
	Parts []string `json:"parts" cli:"PART..." is:"prose"`
}
