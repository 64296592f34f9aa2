/** One of the page's tabs. */
export interface Section {
  node: HTMLElement;
  /** It has come into view, by a link with this query. */
  enter?(query: URLSearchParams): void;
  leave?(): void;
}

/** Whether a key is meant for the control that has the focus, or for the browser. */
export function isTyping({ target, ctrlKey, metaKey, altKey }: KeyboardEvent): boolean {
  return ctrlKey || metaKey || altKey || (target instanceof Element && target.matches("input, select, textarea"));
}
