"""The JSON that commands, tools and routes answer with.

The French keys and codes are a contract with programs written for version 1. They stand in this
package and nowhere else; every newer key is English.
"""
