export const idesSection = {};
