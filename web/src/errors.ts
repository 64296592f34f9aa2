/** Why a call ended when its answer was no longer wanted. */
export class Cancelled extends Error {}

export const causeOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));
