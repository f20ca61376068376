export const policySection = {};
