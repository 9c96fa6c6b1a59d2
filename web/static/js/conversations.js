// Conversations: the list of threads, and one thread from top to bottom.

export const conversations = {
  name: "conversations",
  key: "6",
  title: "Conversations",
  icon: "talk",
  lede: "Every thread in the office, the latest first.",
  panel: "conversations",
  badge: () => 0,
  show() {},
};
