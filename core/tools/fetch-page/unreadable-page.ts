/** Its message continues the sentence "The page at example.com …". */
export class UnreadablePage extends Error {}
