// Tasks: the board.

export const tasks = {
  name: "tasks",
  key: "7",
  title: "Tasks",
  icon: "board",
  lede: "Who is doing what.",
  panel: "tasks",
  badge: () => 0,
  show() {},
};
