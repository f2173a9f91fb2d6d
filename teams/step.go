package teams

// A Step is a task that has a role but no member yet. Its tags are the schema of team_plan's tasks.
type Step struct {
	ID        string   `json:"id"`
	Role      string   `json:"role,omitempty"`
	Task      string   `json:"task" is:"prose"`
	DependsOn []string `json:"depends_on,omitempty" jsonschema:"ids"`
	Model     string   `json:"model,omitempty"`
	Skills    []string `json:"skills,omitempty"`
	// Output names the artifact that holds the step's result, and Reads the artifacts that its
	// prompt includes. Each is a clean relative path.
	Output string   `json:"output,omitempty" jsonschema:"name to save its result under"`
	Reads  []string `json:"reads,omitempty" jsonschema:"outputs to include"`
	Paths  []string `json:"paths,omitempty" jsonschema:"files, folders or globs it owns"`
	Risks  []string `json:"risks,omitempty" jsonschema:"labels such as security, migration, destructive"`
	Plans  bool     `json:"plans,omitempty" jsonschema:"it adds tasks itself"`

	// numbered says that pimux chose the id, and so may choose another.
	numbered bool
}

// A Request says what to run. Only Goal is required.
type Request struct {
	Team, Workflow, Goal string
	// Single folds the steps into one, for one agent.
	Single bool
	// Limit is the user's bound on concurrency, which no definition lifts. Zero means none.
	Limit int
}

// A Plan is a team with the steps that a goal gives it.
type Plan struct {
	Team *Team `json:"team"`
	// Workflow is empty when the steps are the team's own assignments.
	Workflow    string `json:"workflow,omitempty"`
	Steps       []Step `json:"steps"`
	Concurrency int    `json:"concurrency,omitempty"`
	Worktree    bool   `json:"worktree,omitempty"`
	// Before holds, by step id, the programs of the user's own workflows. A project's never get here.
	Before   map[string]Program `json:"before,omitempty"`
	Warnings []string           `json:"warnings,omitempty"`
}

// A Program runs without a shell before a step starts, and its output joins the step's prompt.
type Program struct {
	// Argv starts with a path inside the project, relative to it.
	Argv      []string `json:"argv"`
	TimeoutMS int      `json:"timeout_ms"`
	// Optional lets the step start even if the program fails.
	Optional bool `json:"optional,omitempty"`
}
